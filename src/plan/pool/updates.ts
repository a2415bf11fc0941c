import type { WantedPool } from '../../config/settings/pool.js';
import type { Pool } from '../../gcloud/replies.js';
import { clusterCommand, poolCommand } from '../invocation.js';
import { type GkeStep, type PlanContext, totalOf } from '../step.js';
import { type Difference, poolDifferences } from './differences.js';
import { livePool } from './live.js';
import { assertPossible, nodeVersion } from './refusals.js';
import { autoscalingStep, resizeStep, withChanges } from './steps.js';

export interface PoolUpdates {
  /** GKE counts these as changes to the cluster, so they cannot run beside others. */
  autoscaling: GkeStep[];
  own: GkeStep[];
}

export interface PoolState {
  pool: Pool;
  perZone?: number[] | undefined;
  controlPlane?: string | undefined;
}

/** gcloud takes one kind of change per call. These keys go in the call of another. */
const SHARED_CALLS: Record<string, string> = {
  diskType: 'machineType',
  diskSizeGb: 'machineType',
  version: 'imageType',
};

/** The steps that change a pool in place. */
export function poolUpdates(context: PlanContext, wanted: WantedPool, state: PoolState): PoolUpdates {
  const { pool, perZone, controlPlane } = state;
  const differences = poolDifferences(wanted, pool, perZone).filter((each) => each.class !== 'new-pool');
  const changed = differences.map(({ key }) => key);
  const version = changed.includes('version')
    ? nodeVersion(pool.name, wanted.version, controlPlane)
    : pool.version;
  const after = {
    ...livePool(pool),
    ...Object.fromEntries(Object.entries(wanted).filter(([key]) => changed.includes(key))),
  };
  assertPossible(pool.name, after, version, changed);

  const calls = new Map<string, Difference[]>();
  for (const difference of differences.toSorted((a, b) => turnOf(a, perZone) - turnOf(b, perZone))) {
    const call = SHARED_CALLS[difference.key] ?? difference.key;
    calls.set(call, [...(calls.get(call) ?? []), difference]);
  }
  const stepFor = (call: string, changes: Difference[]): GkeStep => {
    const flags = changes.flatMap((change) => (change.key === 'version' ? [] : change.flags));
    if (call === 'nodes') return resizeStep(context, pool, wanted.nodes ?? 0, perZone);
    if (call === 'autoscaling') return autoscalingStep(context, pool, wanted.autoscaling ?? false, flags);
    return {
      id: `update/${pool.name}/${call}`,
      description: `Change ${changes.map(({ key }) => key).join(', ')} of pool ${pool.name}`,
      // Without a version, the pool would be upgraded to the control plane's.
      ...(call === 'imageType'
        ? clusterCommand(context, 'upgrade', [
            `--node-pool=${pool.name}`,
            ...flags,
            `--cluster-version=${version}`,
          ])
        : poolCommand(context, 'update', pool.name, flags)),
      pool: pool.name,
      operationTypes: ['UPGRADE_NODES', 'UPDATE_CLUSTER'],
      nodes: totalOf(perZone),
    };
  };
  const updates: PoolUpdates = { autoscaling: [], own: [] };
  for (const [call, changes] of calls) {
    updates[call === 'autoscaling' ? call : 'own'].push(withChanges(stepFor(call, changes), changes));
  }
  return updates;
}

function turnOf({ key, class: how, to }: Difference, perZone: number[] = []): number {
  // Nodes that go are not worth recreating first, and those that come are made with the new settings.
  if (key === 'nodes') return perZone.some((size) => size > Number(to)) ? 0 : 6;
  if (key === 'nodeLocations') return 5;
  // Streaming must never meet an image that lacks it.
  if (key === 'imageStreaming') return to ? 4 : 2;
  return how === 'in-place' ? 1 : 3;
}
