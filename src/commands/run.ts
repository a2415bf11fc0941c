import { DEFAULTS } from '../config/defaults.js';
import { parseDuration } from '../config/duration.js';
import type { Config } from '../config/types.js';
import { type Cleanup, Custody } from '../custody/custody.js';
import { withLeaks } from '../custody/rollback.js';
import { type GketestError, toGketestError } from '../errors.js';
import { jobVariables } from '../model/job-variables.js';
import type { ClusterInfo, GroupInfo } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { type DeploySettings, newRunId, provide } from './deploy.js';

export type PhaseName = 'deploy' | 'command' | 'destroy';

/** What is done with the cluster, and who is told how it goes. */
export interface Job {
  /** Throws if the job could not start in this environment. */
  check(env: NodeJS.ProcessEnv): void;
  /** `env` points kubectl and gketest at the cluster. Resolves with whether the job passed. */
  perform(cluster: ClusterInfo | GroupInfo, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<boolean>;
  /** Wraps each phase that takes place. */
  phase<T>(name: PhaseName, work: () => Promise<T>): Promise<T>;
}

export interface RunOutcome {
  cleanup: Cleanup;
  /** gketest's own failure. A job that did not pass is none. */
  error?: GketestError | undefined;
}

/** Time for diagnostics and the delete, once the timeout has passed. */
const WIND_DOWN_MINUTES = 30;

/** Deploys a new cluster, performs the job and destroys the cluster. The timeout covers the first two. */
export async function run(
  session: Session,
  given: Config,
  settings: DeploySettings,
  job: Job,
): Promise<RunOutcome> {
  job.check(session.site.env);
  const config = { ...given, ttl: ttlCovering(session, given.ttl) };
  const custody = new Custody(session, { ...settings, guarded: true });
  const phases = async (): Promise<void> => {
    const deployed = await job.phase('deploy', () =>
      provide(session, config, { ...settings, runId: newRunId() }, custody),
    );
    if (!deployed) return;
    const env = {
      ...session.site.env,
      ...jobVariables(session.site.env, deployed.info),
    };
    const outcome = await job
      .phase('command', () => job.perform(deployed.info, env, session.signal))
      .catch(toGketestError);
    const failure = typeof outcome === 'boolean' ? undefined : outcome;
    session.interruption.throwIfAborted();
    if (outcome !== true) await custody.afterFailure();
    if (custody.cleanup !== 'kept') {
      await job
        .phase('destroy', () => custody.destroyAll())
        .catch((leak: unknown) => {
          throw failure ? withLeaks(failure, [toGketestError(leak)]) : leak;
        });
    }
    if (failure) throw failure;
  };
  const error = await custody.over(phases).then(() => undefined, toGketestError);
  if (error && session.rehearsal) throw error;
  return { cleanup: custody.cleanup, error };
}

/** `gc` must not take the cluster from under a job that is still within its timeout. */
function ttlCovering({ timeoutMs = 0, emit }: Session, ttl: string | undefined): string | undefined {
  if (ttl === 'never' || parseDuration(ttl ?? DEFAULTS.runTtl) >= timeoutMs) return ttl;
  const longer = `${Math.ceil(timeoutMs / 60_000) + WIND_DOWN_MINUTES}m`;
  if (ttl)
    emit({
      type: 'warning',
      message: `The ttl of ${ttl} is shorter than the timeout, so it is lengthened to ${longer}.`,
    });
  return longer;
}
