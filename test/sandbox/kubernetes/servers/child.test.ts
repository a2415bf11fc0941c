import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../../../src/package-files.js';
import { isAlive, processIdentity } from '../../../../src/process/liveness.js';
import { start } from '../../../../src/process/run.js';
import { eventually } from '../../../support/eventually.js';
import { makeScratch, removeScratch } from '../../../support/scratch.js';

test('a server does not outlive an owner that is killed outright', async () => {
  const folder = makeScratch();
  onTestFinished(() => removeScratch(folder));
  const contents = `import { Child } from './child.js';
    new Child('server', ['sh', '-c', 'trap "" TERM; echo $$; exec sleep 600'], process.cwd());`;
  await build({
    stdin: { contents, resolveDir: packageFile('src/sandbox/kubernetes/servers') },
    outfile: join(folder, 'owner.mjs'),
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  const owner = start([process.execPath, 'owner.mjs'], { env: process.env, cwd: folder });
  onTestFinished(() => owner.stop());
  const server = await eventually(async () => {
    const pid = Number(await readFile(join(folder, 'server.log'), 'utf8'));
    expect(pid).toBeGreaterThan(0);
    return processIdentity(pid);
  });
  expect(isAlive(server)).toBe(true);

  process.kill(owner.pid, 'SIGKILL');
  await eventually(() => expect(isAlive(server)).toBe(false));
});
