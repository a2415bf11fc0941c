import { statSync } from 'node:fs';
import { hostname } from 'node:os';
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

/** A process, and the machine or container in which its pid means something. */
export interface Holder extends ProcessIdentity {
  host: string;
}

let self: Holder | undefined;

export function thisHolder(): Holder {
  self ??= {
    ...processIdentity(),
    host: `${hostname()} ${statSync('/proc/self/ns/pid', { throwIfNoEntry: false })?.ino ?? ''}`,
  };
  return self;
}

/** False for a process elsewhere, of which nothing can be seen from here. */
export function hasEnded({ host, pid = 0, started = '' }: Partial<Holder>): boolean {
  return host === thisHolder().host && !isAlive({ pid, started });
}
