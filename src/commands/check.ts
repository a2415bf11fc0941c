import { type CheckResult, checkCluster } from '../addons/health/check.js';
import type { Config } from '../config/types.js';
import { connect } from '../model/connect.js';
import type { Session } from '../model/session.js';
import { type Observed, totalOf } from '../plan/step.js';

/** Holds what runs in the cluster against what GKE says its pools are. */
export async function checkHealth(
  session: Session,
  { cluster, sizes }: Observed,
  config: Config | undefined,
): Promise<CheckResult> {
  const { site, emit, signal } = session;
  const pools = cluster.nodePools.map(({ name, version }) => ({
    name,
    version,
    totalNodes: totalOf(sizes.get(name)) ?? null,
  }));
  return checkCluster(
    {
      kube: await connect(session, cluster),
      env: site.env,
      emit,
      signal,
      autopilot: cluster.autopilot?.enabled,
    },
    { pools, config },
  );
}
