import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withFileLock } from '../../src/process/file-lock.js';
import { start } from '../../src/process/run.js';
import { eventually } from '../support/eventually.js';
import { programOf, scratchFolder } from './scratch.js';

const HOLDER = `import { writeFileSync } from 'node:fs';
  import { withFileLock } from './process/file-lock.js';
  import { sleep } from './process/wait.js';
  const lock = process.argv[2];
  await withFileLock(lock, { staleMs: 1e9 }, () => (writeFileSync(lock + '.held', ''), sleep(1e9)));`;

async function heldLock() {
  const lock = join(scratchFolder(), 'lock');
  const holder = start([...(await programOf(HOLDER)), lock], { env: process.env });
  await eventually(() => existsSync(`${lock}.held`));
  const take = (signal?: AbortSignal) => withFileLock(lock, { staleMs: 1e9, signal }, () => 'taken');
  return { lock, holder, take };
}

test('a lock holds while its holder lives, and no longer', async () => {
  const { holder, take } = await heldLock();
  await expect(take(AbortSignal.timeout(200))).rejects.toThrow('timeout');
  await holder.stop('SIGKILL');
  expect(await take()).toBe('taken');
});

test('a holder in another container is not taken for dead because its pid is unknown here', async () => {
  const { lock, holder, take } = await heldLock();
  await holder.stop('SIGKILL');
  writeFileSync(lock, JSON.stringify({ ...JSON.parse(readFileSync(lock, 'utf8')), host: 'elsewhere' }));
  await expect(take(AbortSignal.timeout(200))).rejects.toThrow('timeout');
});
