import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Node 20 cannot run TypeScript, so a module is bundled first. dist/ keeps its packages within reach. */
export async function importTypeScript(url) {
  const bundle = new URL(`../../dist/script-${process.pid}.js`, import.meta.url);
  await build({
    entryPoints: [fileURLToPath(url)],
    outfile: fileURLToPath(bundle),
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
  });
  return import(bundle.href).finally(() => rmSync(bundle));
}
