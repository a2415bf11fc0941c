import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** Opaque; differs between two processes that had the same pid. */
  started: string;
}

/** The living processes, or just the one with that pid. Zombies are left out. */
export function livingProcesses(pid?: number): ProcessEntry[] {
  if (process.platform !== 'linux') return fromPs(pid);
  return (pid === undefined ? readdirSync('/proc').map(Number).filter(Boolean) : [pid]).flatMap(fromProc);
}

function fromProc(pid: number): ProcessEntry[] {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return [];
  }
  // The program's name, in brackets, may itself hold brackets and spaces.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, group] = fields;
  if (state === 'Z' || state === 'X') return [];
  return [{ pid, parent: Number(parent), group: Number(group), started: fields[19] ?? '' }];
}

// The runner depends on this table, so `ps` is the one program that does not go through it.
function fromPs(only: number | undefined): ProcessEntry[] {
  const selection = only === undefined ? ['-A'] : ['-p', String(only)];
  const { stdout } = spawnSync('/bin/ps', [...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart='], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  return (stdout ?? '').split('\n').flatMap((line) => {
    const [pid, parent, group, state, ...started] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started: started.join(' ') }];
  });
}
