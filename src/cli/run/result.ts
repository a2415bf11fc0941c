import type { PhaseName } from '../../commands/run.js';
import type { Cleanup } from '../../custody/custody.js';
import type { ClusterInfo, GroupInfo } from '../../model/reports.js';
import type { Failure } from '../output/failure.js';
import type { Timings } from '../timings.js';

export interface PhaseResult {
  name: PhaseName;
  /** `failed` is the command's own verdict; `error` is anything else that went wrong. */
  status: 'passed' | 'failed' | 'error' | 'skipped';
  seconds: number;
  message: string | null;
}

/** What --result holds. */
export interface RunReport {
  format: 1;
  /** `unfinished` stays in the file of a run that was killed. */
  outcome: 'passed' | 'failed' | 'error' | 'unfinished';
  exitCode: number | null;
  commandExitCode: number | null;
  error: Failure | null;
  cluster: ClusterInfo | GroupInfo | null;
  cleanup: Cleanup | null;
  phases: PhaseResult[];
  timings: Timings & { commandSeconds: number };
}
