import { closeSync, lstatSync, openSync, rmSync } from 'node:fs';
import { errnoOf } from './read-file.js';
import { poll } from './wait.js';

export interface LockOptions {
  /** A lock of this age has lost its holder. Hold one for much less. */
  staleMs: number;
  signal?: AbortSignal | undefined;
}

/** Runs `work` while holding the lock `path`: an empty file, which is also kubectl's kind of lock. */
export async function withFileLock<T>(
  path: string,
  { staleMs, signal }: LockOptions,
  work: () => T | Promise<T>,
): Promise<T> {
  const pace = { intervalMs: 2, maxIntervalMs: 100, timeoutMs: staleMs + 60_000, signal };
  await poll({ what: `the lock ${path}`, ...pace }, async () => {
    if (isStale(path, staleMs)) breakLock(path, staleMs);
    return create(path) ? undefined : 'another process holds it';
  });
  try {
    return await work();
  } finally {
    rmSync(path, { force: true });
  }
}

function create(path: string): boolean {
  try {
    closeSync(openSync(path, 'wx', 0o600));
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    throw error;
  }
}

// A lock from the future was made before the clock was set back.
function isStale(path: string, staleMs: number): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && Math.abs(Date.now() - stats.mtimeMs) > staleMs;
}

/** One waiter at a time, or a slow one could remove the lock that a quicker one has just taken. */
function breakLock(path: string, staleMs: number): void {
  const guard = `${path}.break`;
  if (isStale(guard, staleMs)) rmSync(guard, { force: true });
  if (!create(guard)) return;
  try {
    if (isStale(path, staleMs)) rmSync(path, { force: true });
  } finally {
    rmSync(guard, { force: true });
  }
}
