import { planDeploy } from '../cluster/deploy-plan.js';
import { type Cleanup, Lease } from '../cluster/lease.js';
import { withLeaks } from '../cluster/remains.js';
import { DEFAULTS } from '../config/defaults.js';
import type { Config } from '../config/types.js';
import { type GketestError, toGketestError } from '../errors.js';
import type { ClusterInfo, PlanReport } from '../model/reports.js';
import { gketestHome } from '../process/home.js';
import { call, type Environment, rehearse } from './environment.js';
import { openConfig } from './inputs.js';
import type { DeployOptions } from './options.js';

export type PhaseName = 'deploy' | 'command' | 'destroy';

/** What is done with the cluster, and who is told how it goes. */
export interface Job {
  /** Throws if the job could not start in this environment. Nothing has been created yet. */
  check(env: NodeJS.ProcessEnv): void;
  /** `env` points kubectl and gketest at the cluster. Resolves with whether the job passed. */
  perform(cluster: ClusterInfo, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<boolean>;
  /** Wraps each phase that takes place. */
  phase<T>(name: PhaseName, work: () => Promise<T>): Promise<T>;
}

export interface RunOutcome {
  cleanup: Cleanup;
  /** gketest's own failure. A job that did not pass is none. */
  error?: GketestError | undefined;
}

/** Deploys a new cluster, performs the job and destroys the cluster. The timeout covers the first two. */
export async function runJob(input: Config, options: DeployOptions, job: Job): Promise<RunOutcome> {
  const { config, environment } = await open(input, options, job);
  return call(environment, {}, async (session) => {
    const lease = new Lease(session, options);
    const phases = async (): Promise<void> => {
      const cluster = await job.phase('deploy', () => lease.deploy(config));
      let failure: GketestError | undefined;
      const passed = await job
        .phase('command', () => job.perform(cluster, jobEnv(environment, cluster), session.signal))
        .catch((error: unknown) => {
          failure = toGketestError(error);
        });
      session.interruption.throwIfAborted();
      if (!passed) await lease.afterFailure(cluster);
      session.interruption.throwIfAborted();
      if (lease.cleanup !== 'kept') {
        await job
          .phase('destroy', () => lease.destroy())
          .catch((leak: unknown) => {
            failure = failure ? withLeaks(failure, [toGketestError(leak)]) : toGketestError(leak);
          });
      }
      if (failure) throw failure;
    };
    const error = await lease.end(await phases().catch((thrown: unknown) => thrown));
    return { cleanup: lease.cleanup, error };
  });
}

/** The steps of the deploy. */
export async function planJob(
  input: Config,
  options: DeployOptions,
  job: Pick<Job, 'check'>,
): Promise<PlanReport> {
  const { config, environment } = await open(input, options, job);
  return call(environment, {}, (outer) =>
    rehearse(outer, (session) => planDeploy(session, config, { exclusive: true })),
  );
}

async function open(
  input: Config,
  options: DeployOptions,
  job: Pick<Job, 'check'>,
): ReturnType<typeof openConfig> {
  const opened = await openConfig({ ...input, ttl: input.ttl ?? DEFAULTS.runTtl }, options);
  job.check(opened.environment.site.env);
  return opened;
}

/** The site's environment is what keeps a rehearsal's gcloud and gketest in the sandbox. */
function jobEnv({ site }: Environment, cluster: ClusterInfo): NodeJS.ProcessEnv {
  return {
    ...site.env,
    // It may be relative, and the job may change its folder.
    ...(site.env.GKETEST_HOME && { GKETEST_HOME: gketestHome(site.env) }),
    KUBECONFIG: cluster.kubeconfig,
    GKETEST_CLUSTER: cluster.name,
    GKETEST_PROJECT: cluster.project,
    GKETEST_LOCATION: cluster.location,
  };
}
