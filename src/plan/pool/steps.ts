// The steps that make, size and remove pools.
import { DEFAULTS } from '../../config/defaults.js';
import { POOL_SETTINGS, type WantedPool } from '../../config/settings/pool.js';
import { creationFlags, type Flag } from '../../config/settings/setting.js';
import type { Autoscaling } from '../../config/types.js';
import type { Cluster, Pool } from '../../gcloud/replies.js';
import type { Change } from '../../model/reports.js';
import { clusterCommand, counted, poolCommand } from '../invocation.js';
import { type GkeStep, type PlanContext, totalOf } from '../step.js';
import { describeLimits } from './live.js';
import { assertPossible, nodeVersion } from './refusals.js';

/** What a new pool takes from its cluster. */
export interface Home {
  zones: number;
  /** The control plane's, if it is known. */
  version: string | undefined;
}

export function homeOf({ locations, currentMasterVersion }: Cluster): Home {
  return { zones: locations.length, version: currentMasterVersion };
}

/** The size per zone of a new pool. Left to us, it lies within the limits: the autoscaler does not grow a pool to its minimum. */
export function initialSize({ nodes, autoscaling }: WantedPool, zones: number): number {
  if (nodes !== undefined || !autoscaling) return nodes ?? DEFAULTS.nodes;
  const [min, max] =
    'min' in autoscaling
      ? [autoscaling.min, autoscaling.max]
      : [Math.ceil(autoscaling.totalMin / zones), Math.floor(autoscaling.totalMax / zones)];
  return Math.max(min, Math.min(DEFAULTS.nodes, max));
}

/** The flags that `clusters create` and `node-pools create` share. */
export function poolFlags(name: string, wanted: WantedPool, home: Home): Flag[] {
  const version = nodeVersion(name, wanted.version, home.version);
  const pool = { ...wanted, machineType: wanted.machineType ?? DEFAULTS.machineType, version };
  assertPossible(name, pool, version ?? home.version);
  return [...creationFlags(POOL_SETTINGS, pool), ...(wanted.gcloudFlags ?? [])];
}

export function describeSize(perZone: number, zones: number): string {
  return zones === 1 ? counted(perZone, 'node') : `${perZone} × ${zones} zones = ${perZone * zones} nodes`;
}

export function createPoolStep(context: PlanContext, name: string, wanted: WantedPool, home: Home): GkeStep {
  const zones = wanted.nodeLocations?.length ?? home.zones;
  const size = initialSize(wanted, zones);
  return {
    id: `create/${name}`,
    description: `Create pool ${name} (${describeSize(size, zones)})`,
    ...poolCommand(context, 'create', name, poolFlags(name, { ...wanted, nodes: size }, home)),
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

export function autoscalingStep(
  context: PlanContext,
  pool: Pool,
  limits: Autoscaling | false,
  flags: Flag[],
): GkeStep {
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
