import type { ControlPlane } from '../kubernetes/contract.js';
import { isZone } from '../locations.js';
import { ApiError, invalid } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import type { World } from '../world.js';
import type { ClusterSpec, NodeConfig, PoolSpec } from './schemas.js';
import type { Channel } from './versions.js';

export interface Cluster {
  readonly world: World;
  readonly project: string;
  readonly location: string;
  readonly name: string;
  readonly id: string;
  /** By Google's clock. */
  readonly createdAt: number;
  /** What was asked for, with GKE's defaults. */
  readonly spec: ClusterSpec;
  readonly pools: Map<string, Pool>;
  readonly running: Set<Operation>;
  zones: string[];
  channel: Channel | undefined;
  version: string;
  /** Why its creation or deletion failed. */
  failure?: ApiError;
  plane?: ControlPlane | undefined;
  /** Ahead of `version` while an upgrade runs. */
  servedVersion: string;
  outages: number;
  lastRestart: Promise<void>;
}

export interface Pool {
  readonly cluster: Cluster;
  readonly name: string;
  /** What was asked for, with GKE's defaults. */
  readonly spec: PoolSpec;
  /** What new machines get. */
  config: NodeConfig;
  version: string;
  /** Counts the changes that only new machines pick up. */
  generation: number;
  /** What the pool set itself, which a change of the cluster's defaults leaves alone. */
  own: Pick<NodeConfig, 'containerdConfig' | 'gcfsConfig'>;
  groups: Group[];
  failure?: ApiError;
}

/** A pool's managed instance group in one zone. */
export interface Group {
  readonly pool: Pool;
  readonly zone: string;
  readonly baseName: string;
  readonly instances: Set<Instance>;
  targetSize: number;
}

export interface Instance {
  readonly group: Group;
  readonly name: string;
  readonly version: string;
  readonly generation: number;
  readonly createdAt: number;
}

export interface OperationTraits {
  readonly type: string;
  /** The pool that it targets and holds. With none, it holds the whole cluster. */
  readonly pool?: string | undefined;
  /** The node of that pool which it targets. */
  readonly node?: string | undefined;
  /** It holds the whole cluster, though it targets a pool. */
  readonly holdsCluster?: boolean;
  /** The cluster stays RUNNING meanwhile. */
  readonly unseen?: boolean;
}

export interface Operation extends OperationTraits {
  readonly name: string;
  readonly cluster: Cluster;
  /** By this machine's clock, like `endedAt`. */
  readonly startedAt: number;
  /** How far Google's clock was ahead. */
  readonly clockOffsetMs: number;
  metrics?: (() => Record<string, number>) | undefined;
  endedAt?: number;
  error?: ApiError;
}

type ClusterName = Pick<Cluster, 'project' | 'location' | 'name'>;

export function locationPath(project: string, location: string): string {
  return `projects/${project}/${isZone(location) ? 'zones' : 'locations'}/${location}`;
}

export function clusterPath({ project, location, name }: ClusterName): string {
  return `${locationPath(project, location)}/clusters/${name}`;
}

export function isAutopilot({ spec }: Pick<Cluster, 'spec'>): boolean {
  return spec.autopilot?.enabled === true;
}

export function findCluster(call: Call): Cluster {
  const path = clusterPath({ ...call, name: call.cluster ?? '' });
  const cluster = call.world.clusters.get(path);
  if (!cluster) throw new ApiError('NOT_FOUND', `Not found: ${path}.`);
  return cluster;
}

/** For any call on a cluster's pools, reads too. */
export function findPoolOwner(call: Call): Cluster {
  const cluster = findCluster(call);
  if (isAutopilot(cluster)) throw invalid('Autopilot node pools cannot be accessed or modified.');
  return cluster;
}

export function findPool(call: Call): Pool {
  const pool = findPoolOwner(call).pools.get(call.pool ?? '');
  if (!pool) throw new ApiError('NOT_FOUND', `Not found: node pool "${call.pool ?? ''}" not found.`);
  return pool;
}

export function groupsOf(cluster: Cluster): Group[] {
  return [...cluster.pools.values()].flatMap((pool) => pool.groups);
}

export function instancesOf(cluster: Cluster): Instance[] {
  return groupsOf(cluster).flatMap((group) => [...group.instances]);
}

export function totalSize(groups: Group[]): number {
  return groups.reduce((sum, group) => sum + group.targetSize, 0);
}

export function groupPath({ pool, zone, baseName }: Group): string {
  return `projects/${pool.cluster.project}/zones/${zone}/instanceGroupManagers/${baseName}-grp`;
}
