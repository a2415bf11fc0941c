import { changeAndSettle } from '../cluster/settle.js';
import { execute } from '../execute/execute.js';
import { expectationsOf } from '../execute/readiness.js';
import type { Cluster } from '../gcloud/replies.js';
import { peekAtNodes } from '../model/connect.js';
import { accessOf } from '../model/labels.js';
import type { ClusterInfo } from '../model/reports.js';
import type { PoolSize } from '../model/requests.js';
import { assertMayChange, planContext, type Session } from '../model/session.js';
import { requirePool } from '../observe/find.js';
import { countedSizes, isBusy, readSizes, requireObserved } from '../observe/sizes.js';
import { planResize } from '../plan/resize.js';
import { type Observed, type Plan, type Sizes, stepsOf } from '../plan/step.js';
import { ahead } from '../process/wait.js';
import { infoOf } from './status.js';

export function resizePlan(
  session: Session,
  { cluster, sizes }: Observed,
  pool: string,
  size: PoolSize,
): Plan {
  assertMayChange(session, cluster);
  return planResize(planContext(session, cluster), requirePool(cluster, pool), sizes.get(pool), size);
}

/** Sets a pool's size or limits, and waits for exactly that many Ready nodes and a stable API. */
export async function resize(
  session: Session,
  cluster: Cluster,
  pool: string,
  size: PoolSize,
): Promise<ClusterInfo> {
  const planFor = (observed: Observed): Plan => resizePlan(session, observed, pool, size);
  // Refusals need no sizes.
  planFor({ cluster, sizes: new Map() });
  // Where the Nodes show that the size must change, the slow read of the targets can wait until GKE is at work.
  const counted = countedSizes(cluster, await peekAtNodes(session, cluster));
  const mustChange =
    !isBusy(cluster) && size.nodes !== undefined && counted.get(pool)?.some((count) => count !== size.nodes);
  const before = { cluster, sizes: mustChange ? counted : await readSizes(session, cluster) };
  const plan = planFor(before);
  const changes = stepsOf(plan).length > 0;
  let targets: Promise<Sizes> | undefined;
  const onAccepted = (): void => {
    if (mustChange) targets ??= ahead(readSizes(session, cluster));
  };

  const settling = {
    place: cluster,
    pause: changes ? `resizing pool ${pool}` : undefined,
    waitFor: accessOf(cluster).waitFor,
  };
  let after: Observed = before;
  const settled = await changeAndSettle(session, settling, async () => {
    const replan = async (inner: Session): Promise<Plan> => planFor(await requireObserved(inner, cluster));
    await execute(session, { place: cluster, ...plan, replan, onAccepted });
    if (size.nodes !== undefined && !size.autoscaling) {
      const total = size.nodes * requirePool(cluster, pool).locations.length;
      return { expectations: [{ pool, total, follows: 'pinned' }], cluster: changes ? undefined : cluster };
    }
    targets = undefined;
    if (changes) after = await requireObserved(session, cluster);
    return {
      expectations: expectationsOf(after).filter((other) => other.pool === pool),
      cluster: after.cluster,
    };
  });
  const others = expectationsOf({ ...after, sizes: (await targets) ?? after.sizes });
  return infoOf(session, { ...settled, expectations: [...others, ...settled.expectations] });
}
