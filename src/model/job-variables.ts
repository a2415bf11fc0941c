import { gketestHome } from '../process/home.js';
import type { ClusterInfo } from './reports.js';

/** The variables that point a job's kubectl and gketest at its cluster. */
export function jobVariables(env: NodeJS.ProcessEnv, cluster: ClusterInfo): Record<string, string> {
  return {
    // It may be relative, and the job may change its folder.
    ...(env.GKETEST_HOME && { GKETEST_HOME: gketestHome(env) }),
    KUBECONFIG: cluster.kubeconfig,
    GKETEST_CLUSTER: cluster.name,
    GKETEST_JOB_CLUSTER: cluster.name,
    GKETEST_PROJECT: cluster.project,
    GKETEST_LOCATION: cluster.location,
  };
}

/** A job's variables name its cluster, so for a `run` inside it they give no name, and only defaults for the rest. */
export function outsideJob(env: NodeJS.ProcessEnv): {
  env: NodeJS.ProcessEnv;
  defaults: { project?: string; location?: string };
} {
  const {
    GKETEST_JOB_CLUSTER: job,
    GKETEST_CLUSTER: name,
    GKETEST_PROJECT: project,
    GKETEST_LOCATION: location,
    ...rest
  } = env;
  if (!job || job !== name) return { env, defaults: {} };
  return { env: rest, defaults: { ...(project && { project }), ...(location && { location }) } };
}
