import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive, processIdentity } from '../../src/process/liveness.js';
import { start } from '../../src/process/run.js';
import { scratchFolder } from '../process/scratch.js';
import { eventually } from './eventually.js';
import { removeScratch } from './scratch.js';

const WRITER = 'trap "" TERM; while :; do mkdir -p "$HOME/$((n += 1))"; sleep 0.01; done';

async function writerIn(folder: string) {
  const env = { PATH: process.env.PATH, HOME: join(folder, 'home') };
  const { pid } = start(['sh', '-c', WRITER], { env, detached: true });
  await eventually(() => existsSync(join(env.HOME, '2')));
  return processIdentity(pid);
}

test("a folder goes with the processes that write into it, and another folder's stay", async () => {
  const folder = scratchFolder();
  const [own, other] = await Promise.all([writerIn(folder), writerIn(scratchFolder())]);
  await removeScratch(folder);
  expect([existsSync(folder), isAlive(own), isAlive(other)]).toEqual([false, false, true]);
});
