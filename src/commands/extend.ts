import { GketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import type { Cluster } from '../gcloud/replies.js';
import { expiryAfter, FORMAT, LABEL } from '../model/labels.js';
import type { ClusterSummary } from '../model/reports.js';
import {
  assertMayChange,
  assertNotCollected,
  assertStays,
  planContext,
  type Session,
} from '../model/session.js';
import { requireCluster } from '../observe/find.js';
import { summaryOf } from '../observe/info.js';
import { extendSteps } from '../plan/expiry.js';
import { inTurn, type Plan } from '../plan/step.js';
import { readStep } from '../plan/waits.js';
import { outlastCollection } from '../rounds/collection.js';

/** Moves a cluster's expiry to `ttl` from now, and with it any hold on its versions. */
export async function extend(session: Session, cluster: Cluster, ttl: string): Promise<ClusterSummary> {
  const { clock } = session.gcloud;
  const expiry = expiryAfter(ttl, clock.now());
  const clockWasWrong = clock.watch();
  const planFor = (current: Cluster): Plan => {
    assertMayChange(session, current);
    assertStays(current);
    assertNotCollected(session, current);
    if (current.resourceLabels[LABEL.format] !== FORMAT) {
      throw new GketestError(
        'refused',
        `Cluster ${current.name} has no expiry that this gketest can read, so gc leaves it alone.`,
      );
    }
    const context = planContext(session, current);
    return { steps: inTurn([...extendSteps(context, current, expiry), readStep('read', context)]) };
  };
  const findings = { cluster };
  await execute(session, planFor(cluster), {
    findings,
    replan: async (inner) => planFor(await requireCluster(inner, cluster)),
  });
  const after = await outlastCollection(session, cluster, findings.cluster);
  assertStays(after);
  assertNotCollected(session, after);
  return clockWasWrong() ? extend(session, after, ttl) : summaryOf(session, after);
}
