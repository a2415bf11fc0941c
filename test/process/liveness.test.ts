import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive, processIdentity } from '../../src/process/liveness.js';
import { readText } from '../../src/process/read-file.js';
import { start } from '../../src/process/run.js';
import { eventually } from '../support/eventually.js';
import { scratchFolder } from './scratch.js';

test('a later process with the same pid is not the one that was meant', () => {
  expect(isAlive(processIdentity())).toBe(true);
  expect(isAlive({ pid: process.pid, started: 'earlier' })).toBe(false);
});

test('a killed process is dead even while its parent has not reaped it', async () => {
  const file = join(scratchFolder(), 'pid');
  const parent = start(['sh', '-c', 'sleep 600 & echo $! > "$0"; exec sleep 600', file], {
    env: process.env,
  });
  onTestFinished(() => parent.stop());
  const child = processIdentity(await eventually(() => Number(readText(file))));
  expect(isAlive(child)).toBe(true);
  process.kill(child.pid, 'SIGKILL');
  await eventually(() => !isAlive(child));
});
