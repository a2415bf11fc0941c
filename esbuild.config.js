// Bundles the programs and the library. Loading a few chunks instead of hundreds of modules is
// what keeps `gketest kubectl` close to kubectl's own start-up time.
import { existsSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const entries = {
  index: 'src/index.ts',
  cli: 'src/cli/main.ts',
  demo: 'src/cli/demo.ts',
  reaper: 'src/cli/reaper.ts',
  'sandbox-server': 'src/sandbox/main.ts',
};

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(path))),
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
  logLevel: 'warning',
});
