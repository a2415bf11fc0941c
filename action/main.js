// The runner fetches this repository without a build, so the first use makes one.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';

const root = new URL('..', import.meta.url);
// The runner's own Node.js serves where the machine has none.
const env = { ...process.env, PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter) };
const ran = (program, ...args) => spawnSync(program, args, { cwd: root, env, stdio: 'inherit' }).status === 0;
const built = ['dist/action.js', 'dist/cli.cache'].every((file) => existsSync(new URL(file, root)));

if (built || (ran('sh', '.ci/install') && ran(process.execPath, 'esbuild.config.js'))) {
  await (await import('../dist/action.js')).main();
} else {
  console.log(
    '::error::gketest could not be built. It needs npm on PATH, and a registry that npm can reach.',
  );
  process.exitCode = 10;
}
