import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { scratchFolder } from '../process/scratch.js';
import { loopbackEnv } from '../support/loopback.js';

test('an interrupted demo leaves no process and no file', async () => {
  const folder = scratchFolder();
  const temporary = join(folder, 'tmp');
  mkdirSync(temporary);
  const env = { ...loopbackEnv(folder), TMPDIR: temporary, GKETEST_PROJECT: 'production' };
  const demo = execa(process.execPath, [packageFile('dist', 'demo.js')], {
    env,
    extendEnv: false,
    reject: false,
  });
  const creating = new Promise((resolve) => {
    demo.stderr.on('data', (chunk) => /start +Create cluster demo/.test(chunk) && resolve(chunk));
  });
  await Promise.race([creating, demo]);
  demo.kill('SIGINT');

  const { exitCode, stderr } = await demo;
  expect(stderr).toContain('$ gketest --sandbox deploy');
  expect(stderr).toContain('The sandbox is stopped');
  expect(stderr).not.toContain('production');
  expect(exitCode).toBe(130);
  expect(readdirSync(temporary)).toEqual([]);
  expect((await execa('ps', ['axww', '-o', 'command'])).stdout).not.toContain(temporary);
});
