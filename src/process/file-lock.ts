import { closeSync, lstatSync, openSync, rmSync, writeSync } from 'node:fs';
import { type Holder, hasEnded, thisHolder } from './liveness.js';
import { errnoOf, readRecord } from './read-file.js';
import { poll } from './wait.js';

export interface LockOptions {
  /** A lock of this age has lost its holder, even if that cannot be seen. Hold one for much less. */
  staleMs: number;
  signal?: AbortSignal | undefined;
}

/** Runs `work` while holding the lock `path`: a file that names its holder. kubectl's kind of lock is an empty one. */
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
  const holder = JSON.stringify(thisHolder());
  let file: number | undefined;
  try {
    file = openSync(path, 'wx', 0o600);
    writeSync(file, holder);
  } catch (error) {
    // On a full disk the lock stays empty, and holds all the same.
    if (file === undefined && errnoOf(error) !== 'EEXIST') throw error;
  }
  if (file !== undefined) closeSync(file);
  return file !== undefined;
}

function isStale(path: string, staleMs: number): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  // A lock from the future was made before the clock was set back.
  if (Math.abs(Date.now() - stats.mtimeMs) > staleMs) return true;
  if (stats.size === 0 || stats.uid !== process.getuid?.()) return false;
  const holder = readRecord<Holder>(path);
  // Read again: a holder may have let go and ended in the meantime, and the lock be another's by now.
  return hasEnded(holder) && readRecord<Holder>(path).pid === holder.pid;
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
