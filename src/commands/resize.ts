import { resolvePool } from '../config/load.js';
import { GketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import { connectIfPossible } from '../model/connect.js';
import { findingsOf } from '../model/findings.js';
import { accessOf } from '../model/labels.js';
import type { Target } from '../model/names.js';
import type { ClusterInfo } from '../model/reports.js';
import type { PoolSize } from '../model/requests.js';
import { assertMayChange, assertStays, planContext, type Session } from '../model/session.js';
import { requirePool } from '../observe/find.js';
import { infoOf } from '../observe/info.js';
import { observe, observeAt } from '../observe/sizes.js';
import { assertOwnNodes } from '../plan/cluster/autopilot.js';
import { planResize } from '../plan/resize.js';
import type { Observed, Plan } from '../plan/step.js';
import { withWaits } from '../plan/waits.js';

/** Sets a pool's size or limits, and waits for exactly that many Ready nodes and a stable API. */
export async function resize(
  session: Session,
  target: Target,
  pool: string,
  given: number | PoolSize,
): Promise<ClusterInfo> {
  const size = await checked(pool, given);
  const planFor = ({ cluster, sizes }: Observed): Plan => {
    assertMayChange(session, cluster);
    assertStays(cluster);
    assertOwnNodes(cluster, 'resize a pool');
    return planResize(planContext(session, cluster), requirePool(cluster, pool), sizes.get(pool), size);
  };
  const observed = await observe(session, target);
  const { cluster: place } = observed;
  const { steps: changes } = planFor(observed);
  await connectIfPossible(session, place);

  const findings = findingsOf(observed);
  const fixed = size.autoscaling ? undefined : size.nodes;
  if (fixed !== undefined) {
    const total = fixed * requirePool(place, pool).locations.length;
    findings.expectations = findings.expectations.map((other) =>
      other.pool === pool ? { pool, total, follows: 'pinned' } : other,
    );
  }
  const steps = withWaits(changes, {
    place,
    waitFor: accessOf(place).waitFor,
    reason: `resizing pool ${pool}`,
    read: changes.length > 0 ? { sizes: fixed === undefined } : undefined,
    nodes: { pools: [pool] },
  });
  await execute(
    session,
    { steps },
    { findings, replan: async (inner) => planFor(await observeAt(inner, place)) },
  );
  return infoOf(session, findings);
}

async function checked(pool: string, size: number | PoolSize): Promise<PoolSize> {
  const { nodes, autoscaling } = await resolvePool(
    pool,
    typeof size === 'number' ? { nodes: size } : size,
    { pools: {} },
    {},
  );
  if (nodes !== undefined || autoscaling !== undefined) return { nodes, autoscaling };
  throw new GketestError(
    'bad-input',
    `Resizing pool ${pool} needs a number of nodes, or autoscaling limits.`,
  );
}
