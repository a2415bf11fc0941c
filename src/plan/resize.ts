import { GketestError } from '../errors.js';
import type { Pool } from '../gcloud/replies.js';
import type { PoolSize } from '../model/requests.js';
import { autoscalingOf, describeLimits } from './pool/live.js';
import { poolUpdates } from './pool/updates.js';
import { inTurn, type Plan, type PlanContext } from './step.js';

export function planResize(
  context: PlanContext,
  pool: Pool,
  perZone: number[] | undefined,
  size: PoolSize,
): Plan {
  const { nodes, autoscaling } = size;
  const limits = autoscalingOf(pool);
  if (limits && nodes !== undefined && autoscaling !== false) {
    throw new GketestError(
      'refused',
      `Pool ${pool.name} is autoscaled (${describeLimits(limits)}), so the autoscaler would undo a fixed size.`,
      { hint: 'Change its limits with --min and --max, or add --no-autoscaling.' },
    );
  }
  const resize = poolUpdates(context, { nodes, autoscaling: false }, { pool, perZone }).own;
  const toggle = poolUpdates(context, { autoscaling }, { pool, perZone }).autoscaling;
  // A size is only ever set while the autoscaler is off.
  return { steps: inTurn(autoscaling ? [...resize, ...toggle] : [...toggle, ...resize]) };
}
