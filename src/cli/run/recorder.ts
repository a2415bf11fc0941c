import type { PhaseName, RunOutcome } from '../../commands/run.js';
import { messageOf } from '../../errors.js';
import type { ClusterInfo, GroupInfo } from '../../model/reports.js';
import { exitCodeFor } from '../exit-codes.js';
import { failureOf } from '../output/failure.js';
import type { CliSession } from '../session.js';
import type { PhaseResult, RunReport } from './result.js';

const PHASES: PhaseName[] = ['deploy', 'command', 'destroy'];
const UNFINISHED = 'gketest was ended before this phase was over.';

/** Follows a run, and can say at any moment how it stands. */
export class Recorder {
  cluster: ClusterInfo | GroupInfo | null = null;
  commandExitCode: number | null = null;
  readonly #session: CliSession;
  readonly #phases = new Map<PhaseName, PhaseResult>();

  constructor(session: CliSession) {
    this.#session = session;
  }

  /** Until it has ended, a phase counts as an error. That is what a killed run leaves in its reports. */
  async phase<T>(name: PhaseName, work: () => Promise<T>): Promise<T> {
    const started = performance.now();
    const phase: PhaseResult = { name, status: 'error', seconds: 0, message: UNFINISHED };
    this.#phases.set(name, phase);
    try {
      const value = await work();
      const failed = name === 'command' && this.commandExitCode !== 0;
      phase.status = failed ? 'failed' : 'passed';
      phase.message = failed ? `The command exited with ${this.commandExitCode}.` : null;
      return value;
    } catch (error) {
      // What an interruption leaves behind is settled later, and is in the report's error.
      phase.message = this.#session.interruptedBy ? 'Interrupted.' : messageOf(error);
      throw error;
    } finally {
      phase.seconds = Math.round((performance.now() - started) / 100) / 10;
    }
  }

  /** Without an outcome, the run is still under way. */
  report(outcome?: RunOutcome): RunReport {
    const { cluster, commandExitCode } = this;
    const error = outcome?.error ? failureOf(outcome.error) : null;
    const exitCode = error ? exitCodeFor(error.code, this.#session.interruptedBy) : commandExitCode;
    const verdict = exitCode === 0 ? 'passed' : 'failed';
    const phases = PHASES.map((name) => this.#phases.get(name) ?? missed(name, outcome));
    const commandSeconds = this.#phases.get('command')?.seconds ?? 0;
    const timings = this.#session.timings();
    const gketestSeconds = Math.max(0, Math.round((timings.gketestSeconds - commandSeconds) * 10) / 10);
    return {
      format: 1,
      outcome: outcome ? (error ? 'error' : verdict) : 'unfinished',
      exitCode: outcome ? exitCode : null,
      commandExitCode,
      error,
      cluster,
      cleanup: outcome?.cleanup ?? null,
      phases,
      timings: { ...timings, gketestSeconds, commandSeconds },
    };
  }
}

/** A phase that has not begun. A fault in the config counts as the deploy's, and a failed rollback as the destroy's. */
function missed(name: PhaseName, outcome: RunOutcome | undefined): PhaseResult {
  const blamed = name === 'deploy' || (name === 'destroy' && outcome?.cleanup === 'leaked');
  if (blamed) return { name, status: 'error', seconds: 0, message: outcome?.error?.message ?? UNFINISHED };
  const kept = name === 'destroy' && outcome?.cleanup === 'kept';
  const message = kept ? 'The cluster is kept.' : 'The run ended before this phase.';
  return { name, status: 'skipped', seconds: 0, message };
}
