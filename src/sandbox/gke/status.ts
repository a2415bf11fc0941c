import { standingTrouble } from '../faults/armed.js';
import type { ApiError } from '../server/api-error.js';
import type { Cluster, Pool } from './model.js';
import { type Condition, conditionsOf } from './wire.js';

interface Status {
  status: string;
  statusMessage?: string | undefined;
  conditions?: Condition[];
}

function troubled(status: string, error: ApiError): Status {
  return { status, statusMessage: error.message, conditions: conditionsOf(error) };
}

function runningTypes(cluster: Cluster, pool?: string): string[] {
  return [...cluster.running].filter((operation) => operation.pool === pool).map(({ type }) => type);
}

function troubleOf({ world, project, location, name }: Cluster, pool?: string): ApiError | undefined {
  const kind = pool ? 'getPool' : 'getCluster';
  return standingTrouble(world, { kind, changes: false, project, location, cluster: name, pool });
}

/** What a cluster's pools report too. */
function sharedStatus(cluster: Cluster): Status | undefined {
  const own = runningTypes(cluster);
  if (own.includes('DELETE_CLUSTER')) return { status: 'STOPPING' };
  if (own.includes('CREATE_CLUSTER')) return { status: 'PROVISIONING' };
  return cluster.failure && troubled('ERROR', cluster.failure);
}

export function clusterStatus(cluster: Cluster): Status {
  const trouble = troubleOf(cluster);
  const busy = [...cluster.running].some(({ type, unseen }) => !unseen && !type.endsWith('_NODE_POOL'));
  const working = trouble ? troubled('DEGRADED', trouble) : { status: busy ? 'RECONCILING' : 'RUNNING' };
  return sharedStatus(cluster) ?? working;
}

export function poolStatus({ cluster, name, failure, groups }: Pool): Status {
  const shared = sharedStatus(cluster);
  if (shared) return shared;
  const own = runningTypes(cluster, name);
  if (own.includes('DELETE_NODE_POOL')) return { status: 'STOPPING' };
  if (own.includes('CREATE_NODE_POOL')) return { status: 'PROVISIONING' };
  if (failure && groups.every(({ instances }) => instances.size === 0)) return troubled('ERROR', failure);
  const trouble = failure ?? troubleOf(cluster, name);
  if (trouble) return troubled('RUNNING_WITH_ERROR', trouble);
  return { status: own.length > 0 ? 'RECONCILING' : 'RUNNING' };
}
