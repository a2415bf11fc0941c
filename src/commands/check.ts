import { type CheckResult, checkCluster } from '../addons/health/check.js';
import type { Config } from '../config/types.js';
import { connect, inside } from '../model/connect.js';
import type { Session } from '../model/session.js';
import { type Observed, totalOf } from '../plan/step.js';

/** Holds what runs in the cluster against what GKE says its pools are. */
export async function checkHealth(
  session: Session,
  { cluster, sizes }: Observed,
  config: Config | undefined,
): Promise<CheckResult> {
  const pools = cluster.nodePools.map(({ name, version }) => ({
    name,
    version,
    totalNodes: totalOf(sizes.get(name)) ?? null,
  }));
  await connect(session, cluster);
  return checkCluster(inside(session, cluster), { pools, config });
}
