// The steps that make, size and remove pools.
import type { Autoscaling } from '../../config/types.js';
import type { Pool } from '../../gcloud/replies.js';
import type { Change } from '../../model/reports.js';
import { clusterCommand, counted, fileFlag, poolCommand, switchFlag, valueFlag } from '../invocation.js';
import { type GkeStep, type PlanContext, totalOf } from '../step.js';
import type { WantedPool } from './differences.js';
import { autoscalingFlags, initialSize, machineFlags } from './flags.js';
import { autoscalingOf, describeLimits } from './live.js';

export function describeSize(perZone: number, zones: number): string {
  return zones === 1 ? counted(perZone, 'node') : `${perZone} × ${zones} zones = ${perZone * zones} nodes`;
}

export function createPoolStep(
  context: PlanContext,
  name: string,
  wanted: WantedPool,
  clusterZones: number,
): GkeStep {
  const zones = wanted.nodeLocations?.length ?? clusterZones;
  const size = initialSize(wanted, zones);
  return {
    id: `create/${name}`,
    description: `Create pool ${name} (${describeSize(size, zones)})`,
    ...poolCommand(context, 'create', name, [
      `--num-nodes=${size}`,
      ...valueFlag('node-locations', wanted.nodeLocations?.join(',')),
      ...switchFlag('enable-image-streaming', wanted.imageStreaming),
      ...fileFlag('containerd-config-from-file', wanted.containerd),
      ...machineFlags(wanted, wanted.serviceAccount, wanted.channel),
    ]),
    pool: name,
    operationTypes: ['CREATE_NODE_POOL'],
    sizeAfter: size,
  };
}

export function deletePoolStep(context: PlanContext, name: string, why: string, nodes?: number): GkeStep {
  return {
    id: `delete/${name}`,
    description: `Delete pool ${name}, ${why}`,
    ...poolCommand(context, 'delete', name, []),
    pool: name,
    operationTypes: ['DELETE_NODE_POOL'],
    nodes,
  };
}

export function resizeStep(
  context: PlanContext,
  pool: Pool,
  size: number,
  perZone: number[] | undefined,
): GkeStep {
  const going = totalOf(perZone?.map((before) => Math.max(0, before - size))) ?? 0;
  const loss = going > 0 ? `, deleting ${counted(going, 'node')}` : '';
  return {
    id: `resize/${pool.name}`,
    description: `Resize pool ${pool.name} to ${describeSize(size, pool.locations.length)}${loss}`,
    ...clusterCommand(context, 'resize', [`--node-pool=${pool.name}`, `--num-nodes=${size}`]),
    pool: pool.name,
    operationTypes: ['SET_NODE_POOL_SIZE'],
    sizeAfter: size,
    nodes: going,
  };
}

export function autoscalingStep(context: PlanContext, pool: Pool, limits: Autoscaling | false): GkeStep {
  // gcloud sends the pool's present limits along, and GKE refuses both kinds together.
  const before = autoscalingOf(pool);
  const switches = limits && before && 'min' in limits !== 'min' in before;
  const prefix = before && 'min' in before ? '--' : '--total-';
  const cleared = switches ? [`${prefix}min-nodes=0`, `${prefix}max-nodes=0`] : [];
  const flags = limits ? [...autoscalingFlags(limits), ...cleared] : ['--no-enable-autoscaling'];
  return {
    id: `autoscaling/${pool.name}`,
    description: limits
      ? `Autoscale pool ${pool.name} from ${describeLimits(limits)}`
      : `Turn autoscaling off for pool ${pool.name}, keeping its nodes`,
    ...poolCommand(context, 'update', pool.name, flags),
    pool: pool.name,
    operationTypes: ['UPDATE_CLUSTER'],
  };
}

export function withChanges(step: GkeStep, changes: Change[]): GkeStep {
  return {
    ...step,
    changes: changes.map(({ setting, class: kind, from, to }) => ({ setting, class: kind, from, to })),
  };
}
