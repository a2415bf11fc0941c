import { isAlive } from './liveness.js';
import { livingProcesses, type ProcessEntry } from './process-table.js';
import { sleep } from './wait.js';

const GRACE_MS = 2000;
const LOOK_MS = 20;

/** Signals a process, or with a negative number its group. One that has just ended is no error. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {}
}

/** Ends a process, its group and its descendants: politely, then by force. Resolves once they are gone. */
export async function terminate(pid: number, first: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  let members = livingProcesses(pid);
  for (const signal of [first, 'SIGKILL'] as const) {
    const deadline = performance.now() + GRACE_MS;
    members = family(pid, members);
    for (const member of members) sendSignal(member.pid, signal);
    while (members.length > 0 && performance.now() < deadline) {
      await sleep(LOOK_MS);
      // The whole table is read again only to catch what was forked in the meantime.
      if (!members.some(isAlive)) members = family(pid, []);
    }
    if (members.length === 0) return;
  }
}

/** `known` matters because a process whose parent has ended can no longer be traced to it. */
function family(group: number, known: ProcessEntry[]): ProcessEntry[] {
  const table = livingProcesses();
  const isKnown = (entry: ProcessEntry): boolean =>
    known.some(({ pid, started }) => pid === entry.pid && started === entry.started);
  const members = new Set(table.filter((entry) => entry.group === group || isKnown(entry)));
  for (const member of members) {
    for (const entry of table) if (entry.parent === member.pid) members.add(entry);
  }
  return [...members];
}
