import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { processIdentity } from '../../src/process/liveness.js';
import { livingProcesses } from '../../src/process/process-table.js';
import { sendSignal } from '../../src/process/terminate.js';
import { poll } from '../../src/process/wait.js';

/** A temporary folder, for `removeScratch` to remove. */
export function makeScratch(prefix = 'gketest-'): string {
  return realpathSync(mkdtempSync(join(tmpdir(), prefix)));
}

/**
 * Ends what still runs with a home in `folder`, such as a reaper or its gcloud, and removes the folder.
 * The whole removal is repeated: rm's own retries do not look again for files that have appeared.
 */
export function removeScratch(folder: string): Promise<void> {
  return poll({ what: `${folder} to be removed`, timeoutMs: 120_000, intervalMs: 20 }, async () => {
    const residents = residentsOf(folder);
    for (const pid of residents) sendSignal(pid, 'SIGKILL');
    if (residents.length > 0) return `still running: ${residents.join(', ')}`;
    try {
      return void rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      return String(error);
    }
  });
}

/** Only a process that this one started, directly or not, can have been given the folder's random name. */
function residentsOf(folder: string): number[] {
  const born = Number(processIdentity().started);
  return livingProcesses()
    .filter(({ pid, started }) => pid !== process.pid && Number(started) >= born && hasHomeIn(pid, folder))
    .map(({ pid }) => pid);
}

// HOME or GKETEST_HOME. Where there is no /proc, the repeated removal has to do.
function hasHomeIn(pid: number, folder: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(`HOME=${folder}`);
  } catch {
    return false;
  }
}
