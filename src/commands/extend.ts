import { GketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import type { Cluster } from '../gcloud/replies.js';
import { type Expiry, FORMAT, LABEL } from '../model/labels.js';
import type { ClusterSummary } from '../model/reports.js';
import { assertMayChange, planContext, type Session } from '../model/session.js';
import { requireCluster } from '../observe/find.js';
import { extendSteps } from '../plan/expiry.js';
import { inTurn, type Plan } from '../plan/step.js';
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
