import { mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { withFileLock } from '../../process/file-lock.js';
import { targetOf } from './write.js';

// kubectl and gketest both hold the lock for milliseconds.
const LOCK = { staleMs: 10_000 };

/** kubectl locks the name that it was given, so a link and the file behind it are both locked. */
export async function withKubeconfigLock(path: string, work: () => void): Promise<void> {
  const name = join(targetOf(dirname(path)), basename(path));
  const target = targetOf(path);
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  const lockTarget = (): Promise<void> => withFileLock(`${target}.lock`, LOCK, work);
  await (name === target ? lockTarget() : withFileLock(`${name}.lock`, LOCK, lockTarget));
}
