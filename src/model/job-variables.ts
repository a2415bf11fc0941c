import { gketestHome } from '../process/home.js';
import type { ClusterInfo, GroupInfo } from './reports.js';

/** The variables that point a job's kubectl and gketest at its cluster. */
export function jobVariables(
  env: NodeJS.ProcessEnv,
  deployed: ClusterInfo | GroupInfo,
): Record<string, string> {
  const members = Object.entries('clusters' in deployed ? deployed.clusters : {});
  const own = members.map(([member, { kubeconfig }]) => [
    `GKETEST_KUBECONFIG_${member.toUpperCase().replaceAll('-', '_')}`,
    kubeconfig,
  ]);
  return {
    // It may be relative, and the job may change its folder.
    ...(env.GKETEST_HOME && { GKETEST_HOME: gketestHome(env) }),
    KUBECONFIG: deployed.kubeconfig,
    GKETEST_CLUSTER: deployed.name,
    GKETEST_JOB_CLUSTER: deployed.name,
    GKETEST_PROJECT: 'project' in deployed ? deployed.project : members[0]?.[1].project,
    ...('location' in deployed && { GKETEST_LOCATION: deployed.location }),
    ...Object.fromEntries(own),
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
