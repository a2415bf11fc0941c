import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withFileLock } from './file-lock.js';
import { errnoOf, readRecord } from './read-file.js';
import { sleep } from './wait.js';

/**
 * Waits until this process may start a call, at the pace of all that share `folder`. A slot is taken
 * only when it is due, never booked ahead, so a caller that is killed while waiting delays nobody.
 */
export async function takeSlot(folder: string, callsPerSecond: number, signal?: AbortSignal): Promise<void> {
  const file = join(folder, 'slot.json');
  const intervalMs = 1000 / callsPerSecond;
  const claim = (): number => {
    const now = Date.now();
    const waitMs = (readRecord<{ next: number }>(file).next ?? 0) - now;
    // More than one interval ahead: the clock was set back, or the rate raised.
    if (waitMs > 0 && waitMs <= intervalMs + 1) return waitMs;
    writeFileSync(file, JSON.stringify({ version: 1, next: now + intervalMs }), { mode: 0o600 });
    return 0;
  };
  try {
    for (;;) {
      const waitMs = await withFileLock(`${file}.lock`, { staleMs: 2000, signal }, claim);
      if (waitMs === 0) return;
      // The jitter gives every waiting process a chance at the next slot.
      await sleep(waitMs + Math.random() * Math.min(intervalMs / 20, 10), signal);
    }
  } catch (error) {
    // With no folder there is nobody to share with, and a full disk is no reason to stop a call.
    if (!['ENOENT', 'ENOSPC', 'EROFS'].includes(errnoOf(error) ?? '')) throw error;
  }
}
