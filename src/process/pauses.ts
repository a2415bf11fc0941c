import { AsyncLocalStorage } from 'node:async_hooks';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, type ProcessIdentity, processIdentity } from './liveness.js';
import { namesIn, readRecord } from './read-file.js';
import { replaceFile } from './replace-file.js';

interface Pause extends ProcessIdentity {
  reason: string;
}

/** The pauses whose callbacks the running code is inside. */
const enclosing = new AsyncLocalStorage<{ folder: string; held: boolean }[]>();

/** Holds a pause for every process that shares `folder`, until `work` ends or this process does. */
export async function holdPause<T>(folder: string, reason: string, work: () => Promise<T>): Promise<T> {
  const file = join(folder, 'pauses', `${crypto.randomUUID()}.json`);
  const pause = { folder, held: true };
  replaceFile(file, JSON.stringify({ version: 1, ...processIdentity(), reason }));
  try {
    return await enclosing.run([...(enclosing.getStore() ?? []), pause], work);
  } finally {
    // What the callback started and did not await is still in its context.
    pause.held = false;
    rmSync(file, { force: true });
  }
}

export function insidePause(folder: string): boolean {
  return enclosing.getStore()?.some((pause) => pause.held && pause.folder === folder) ?? false;
}

/** Says who holds a pause and why; undefined if nobody does. Clears away those of dead processes. */
export function describePauses(folder: string): string | undefined {
  const held: string[] = [];
  for (const name of namesIn(join(folder, 'pauses')).filter((name) => name.endsWith('.json'))) {
    const file = join(folder, 'pauses', name);
    const { pid = 0, started = '', reason } = readRecord<Pause>(file);
    if (isAlive({ pid, started })) held.push(`${reason} (process ${pid})`);
    else rmSync(file, { force: true });
  }
  return held.length > 0 ? held.sort().join(', ') : undefined;
}
