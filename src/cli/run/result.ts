import type { Cleanup } from '../../cluster/lease.js';
import type { PhaseName } from '../../library/run.js';
import type { ClusterInfo } from '../../model/reports.js';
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
  cluster: ClusterInfo | null;
  cleanup: Cleanup | null;
  phases: PhaseResult[];
  timings: Timings & { commandSeconds: number };
}
