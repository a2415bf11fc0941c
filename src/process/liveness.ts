import { livingProcesses } from './process-table.js';

/** Names one process for good, although pids are used again. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

export function processIdentity(pid: number = process.pid): ProcessIdentity {
  return { pid, started: livingProcesses(pid)[0]?.started ?? '' };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return Number.isInteger(pid) && pid > 0 && livingProcesses(pid)[0]?.started === started;
}
