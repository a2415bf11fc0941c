import { connectIfPossible } from './connect.js';
import { execute } from './execute.js';
import { requirePool } from './find.js';
import { accessOf } from './labels.js';
import { requireObserved } from './observe.js';
import { type Observed, type Plan, stepsOf } from './plan/plan.js';
import { planResize } from './plan/resize.js';
import { expectationsOf } from './readiness.js';
import type { ClusterInfo } from './reports.js';
import type { PoolSize } from './requests.js';
import { assertMayChange, planContext, type Session } from './session.js';
import { changeAndSettle } from './settle.js';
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
  observed: Observed,
  pool: string,
  size: PoolSize,
): Promise<ClusterInfo> {
  const { cluster } = observed;
  const plan = resizePlan(session, observed, pool, size);
  const replan = async (inner: Session): Promise<Plan> =>
    resizePlan(inner, await requireObserved(inner, cluster), pool, size);
  const changes = stepsOf(plan).length > 0;
  await connectIfPossible(session, cluster);
  const settling = {
    place: cluster,
    pause: changes ? `resizing pool ${pool}` : undefined,
    waitFor: accessOf(cluster).waitFor,
  };
  let others = expectationsOf(observed);
  const settled = await changeAndSettle(session, settling, async () => {
    await execute(session, { place: cluster, ...plan, replan });
    if (size.nodes !== undefined && !size.autoscaling) {
      const total = size.nodes * requirePool(cluster, pool).locations.length;
      return { expectations: [{ pool, total, follows: 'pinned' }], cluster: changes ? undefined : cluster };
    }
    const after = changes ? await requireObserved(session, cluster) : observed;
    others = expectationsOf(after);
    return {
      expectations: others.filter((expectation) => expectation.pool === pool),
      cluster: after.cluster,
    };
  });
  return infoOf(session, { ...settled, expectations: [...others, ...settled.expectations] });
}
