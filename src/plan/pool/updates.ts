import type { Pool } from '../../gcloud/replies.js';
import {
  clusterCommand,
  type Flag,
  fileFlag,
  pairs,
  poolCommand,
  switchFlag,
  valueFlag,
} from '../invocation.js';
import { type GkeStep, type PlanContext, totalOf } from '../step.js';
import type { Difference, WantedPool } from './differences.js';
import { acceleratorFlag, diskFlags, managementFlags, surgeFlags } from './flags.js';
import { userLabelsOf } from './live.js';
import { autoscalingStep, resizeStep, withChanges } from './steps.js';

export interface PoolUpdates {
  /** GKE counts these as changes to the cluster, so they cannot run beside others. */
  autoscaling: GkeStep[];
  own: GkeStep[];
}

/** The steps that change a pool in place. gcloud takes one kind of change per call. */
export function poolUpdates(
  context: PlanContext,
  wanted: WantedPool,
  { pool, perZone }: { pool: Pool; perZone: number[] | undefined },
  differences: Difference[],
): PoolUpdates {
  const stepFor = (keys: string[], make: (changed: string) => GkeStep): GkeStep[] => {
    const changes = differences.filter(({ key }) => keys.includes(key));
    return changes.length > 0 ? [withChanges(make(changes.map(({ key }) => key).join(', ')), changes)] : [];
  };
  const updateBy = (
    keys: string[],
    invocation: () => Pick<GkeStep, 'kind' | 'place' | 'command'>,
  ): GkeStep[] =>
    stepFor(keys, (changed) => ({
      id: `update/${pool.name}/${keys[0]}`,
      description: `Change ${changed} of pool ${pool.name}`,
      ...invocation(),
      pool: pool.name,
      operationTypes: ['UPGRADE_NODES', 'UPDATE_CLUSTER'],
      nodes: totalOf(perZone),
    }));
  const update = (keys: string[], flags: Flag[]): GkeStep[] =>
    updateBy(keys, () => poolCommand(context, 'update', pool.name, flags));

  const streaming = update(['imageStreaming'], switchFlag('enable-image-streaming', wanted.imageStreaming));
  // Without its version, the pool would be upgraded to the control plane's as well.
  const imageFlags = [
    `--node-pool=${pool.name}`,
    `--image-type=${wanted.imageType}`,
    `--cluster-version=${pool.version}`,
  ];
  const image = updateBy(['imageType'], () => clusterCommand(context, 'upgrade', imageFlags));
  const { nodes = 0 } = wanted;
  const resize = stepFor(['nodes'], () => resizeStep(context, pool, nodes, perZone));
  const shrinks = perZone?.some((size) => size > nodes);
  return {
    autoscaling: stepFor(['autoscaling'], () => autoscalingStep(context, pool, wanted.autoscaling ?? false)),
    own: [
      // Nodes that go are not worth recreating first, and those that come are made with the new settings.
      ...(shrinks ? resize : []),
      ...update(['surge'], surgeFlags(wanted.surge ?? 1)),
      ...update(['autoUpgrade'], managementFlags(wanted.channel !== 'none')),
      // Both flags replace what is there.
      ...update(['labels'], [`--node-labels=${pairs({ ...userLabelsOf(pool), ...wanted.labels })}`]),
      ...update(['taints'], [`--node-taints=${wanted.taints?.join(',')}`]),
      // Streaming must never meet an image that lacks it.
      ...(wanted.imageStreaming ? [...image, ...streaming] : [...streaming, ...image]),
      ...update(
        ['machineType', 'diskType', 'diskSizeGb'],
        [...valueFlag('machine-type', wanted.machineType), ...diskFlags(wanted)],
      ),
      ...update(['containerd'], fileFlag('containerd-config-from-file', wanted.containerd)),
      ...update(['systemConfig'], fileFlag('system-config-from-file', wanted.systemConfig)),
      ...update(['accelerator'], wanted.accelerator ? [acceleratorFlag(wanted.accelerator)] : []),
      ...update(['nodeLocations'], valueFlag('node-locations', wanted.nodeLocations?.join(','))),
      ...(shrinks ? [] : resize),
    ],
  };
}
