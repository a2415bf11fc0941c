import { GketestError } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import { execute } from './execute.js';
import { requireCluster } from './find.js';
import { type Expiry, FORMAT, LABEL } from './labels.js';
import { extendSteps } from './plan/expiry.js';
import { inTurn, type Plan } from './plan/plan.js';
import type { ClusterSummary } from './reports.js';
import { assertMayChange, planContext, type Session } from './session.js';
import { summaryOf } from './status.js';

export function extendPlan(session: Session, cluster: Cluster, expiry: Expiry): Plan {
  assertMayChange(session, cluster);
  if (cluster.resourceLabels[LABEL.format] !== FORMAT) {
    throw new GketestError(
      'refused',
      `Cluster ${cluster.name} has no expiry that this gketest can read, so gc leaves it alone.`,
    );
  }
  return { phases: [inTurn(extendSteps(planContext(session, cluster), cluster, expiry))], notes: [] };
}

/** Moves a cluster's expiry, and with it any hold on its versions. */
export async function extend(session: Session, cluster: Cluster, expiry: Expiry): Promise<ClusterSummary> {
  const replan = async (inner: Session): Promise<Plan> =>
    extendPlan(inner, await requireCluster(inner, cluster), expiry);
  await execute(session, { place: cluster, ...extendPlan(session, cluster, expiry), replan });
  return summaryOf(session, await requireCluster(session, cluster));
}
