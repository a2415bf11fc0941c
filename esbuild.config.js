// Bundles the programs and the library, so that they start without loading hundreds of modules.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const common = { bundle: true, platform: 'node', target: 'node20.19', metafile: true, logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });
const builds = await Promise.all([
  build({
    ...common,
    entryPoints: {
      index: 'src/index.ts',
      action: 'src/action/main.ts',
      demo: 'src/cli/demo.ts',
      reaper: 'src/cli/reaper.ts',
      'sandbox-server': 'src/sandbox/main.ts',
    },
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    format: 'esm',
    // Bundled CommonJS packages call require() for Node's own modules.
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  }),
  // The command line is one function, which bin/gketest.js compiles with V8's code cache. Node 20 has no
  // such cache for ES modules, and loading those doubles what `gketest kubectl` adds to kubectl.
  build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.js',
    format: 'cjs',
    minifyWhitespace: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "(function (require, bundleUrl) { 'use strict';" },
    footer: { js: '})' },
  }),
]);
writeFileSync('dist/cli.cache', new Script(readFileSync('dist/cli.js', 'utf8')).createCachedData());

const bundled = builds
  .flatMap(({ metafile }) => Object.keys(metafile.inputs))
  .flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const notices = new Set([...new Set(bundled)].sort().map(licenceNotice));
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  ['These packages are bundled into gketest.', ...notices].join('\n\n'),
);

function licenceNotice(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copyright)/i.test(file));
  return [`===== ${name} ${version} (${license}) =====`, ...texts.map(read)].join('\n\n');
}
