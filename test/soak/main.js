// Node 20 cannot run TypeScript, so the soak is bundled first. dist/ keeps its packages within reach.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const bundle = new URL(`../../dist/soak-${process.pid}.js`, import.meta.url);
await build({
  entryPoints: [fileURLToPath(new URL('soak.ts', import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  logLevel: 'warning',
});
const { soak } = await import(bundle.href).finally(() => rmSync(bundle));
process.exitCode = await soak(process.argv.slice(2));
