import { GketestError } from '../errors.js';
import type { Pool } from '../gcloud/replies.js';
import type { PoolSize } from '../model/requests.js';
import { poolDifferences } from './pool/differences.js';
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
  const stepsFor = (wanted: PoolSize): ReturnType<typeof poolUpdates> => {
    const differences = poolDifferences(wanted, pool, perZone).filter(({ key }) => key !== 'status');
    return poolUpdates(context, wanted, { pool, perZone }, differences);
  };
  const resize = stepsFor({ nodes, autoscaling: false }).own;
  const toggle = stepsFor({ autoscaling }).autoscaling;
  // A size is only ever set while the autoscaler is off.
  return { steps: inTurn(autoscaling ? [...resize, ...toggle] : [...toggle, ...resize]) };
}
