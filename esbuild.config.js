// Bundles the programs and the library. Loading a few chunks instead of hundreds of modules is
// what keeps `gketest kubectl` close to kubectl's own start-up time.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const entries = {
  index: 'src/index.ts',
  cli: 'src/cli/main.ts',
  demo: 'src/cli/demo.ts',
  reaper: 'src/cli/reaper.ts',
  'sandbox-server': 'src/sandbox/main.ts',
};

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: entries,
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});

const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
);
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
