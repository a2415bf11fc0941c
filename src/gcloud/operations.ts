import { GcloudError } from './gcloud-error.js';
import type { Operation } from './replies.js';

/** Tells the operation of one change from all the others in its location. */
export interface OperationPattern {
  cluster: string;
  pool?: string;
  types: string[];
}

/** Links carry the project's number and say `zones` or `locations`, so only their tail is read. */
export function targetOf({ targetLink }: Operation): Record<'cluster' | 'pool' | 'node', string | undefined> {
  const tail =
    /\/(?:zones|locations)\/[^/]+\/clusters\/([^/]+)(?:\/nodePools\/([^/]+)(?:\/nodes?\/([^/]+))?)?/;
  const [, cluster, pool, node] = tail.exec(targetLink) ?? [];
  return { cluster, pool, node };
}

export function isDone(operation: Operation): boolean {
  return operation.status === 'DONE';
}

export function startOf(operation: Operation): number {
  return Date.parse(operation.startTime ?? '') || Number.POSITIVE_INFINITY;
}

/** The newest operation that fits. One aimed at the whole cluster fits a pool's change if none names the pool. */
export function newestMatch(operations: Operation[], pattern: OperationPattern): Operation | undefined {
  const candidates = operations
    .filter((operation) => pattern.types.includes(operation.operationType))
    .filter((operation) => targetOf(operation).cluster === pattern.cluster)
    .sort((a, b) => Math.sign(startOf(b) - startOf(a)) || 0);
  const aimedAt = (pool: string | undefined): Operation | undefined =>
    candidates.find((operation) => targetOf(operation).pool === pool);
  return aimedAt(pattern.pool) ?? aimedAt(undefined);
}

/** DONE says only that an operation has ended. */
export function failureOf(operation: Operation): GcloudError | undefined {
  const { error, statusMessage, name } = operation;
  const text = error?.message || statusMessage || (error?.code ? `error code ${error.code}` : '');
  return text
    ? new GcloudError(`GKE could not finish ${describeOperation(operation)} (${name}):`, text)
    : undefined;
}

export function describeOperation(operation: Operation): string {
  const { cluster, pool, node } = targetOf(operation);
  const target = pool ? `pool ${pool}` : `cluster ${cluster}`;
  return `${operation.operationType} on ${node ? `node ${node} of ` : ''}${target}`;
}

const STAGES = {
  CLUSTER_CONFIGURING: 'configuring',
  CLUSTER_DEPLOYING: 'deploying',
  CLUSTER_HEALTHCHECKING: 'checking health',
};

/** How far an operation has come, if GKE says: a cluster's goes through stages, and a pool's counts nodes. */
export function progressOf({ progress }: Operation): string | undefined {
  const metric = (wanted: string): number =>
    progress?.metrics?.find(({ name }) => name === wanted)?.intValue ?? 0;
  const stages = Object.entries(STAGES)
    .map(([name, doing]) => ({ doing, done: metric(name), total: metric(`${name}_TOTAL`) }))
    .filter(({ total }) => total > 0);
  const stage = stages.find(({ done, total }) => done < total) ?? stages.at(-1);
  const [nodes, failed, heldFor] = ['NODES_TOTAL', 'NODES_FAILED', 'NODE_PDB_DELAY_SECONDS'].map(metric);
  const parts = [
    stage && `${stage.doing}, ${stage.done} of ${stage.total}`,
    nodes && `${metric('NODES_DONE')} of ${nodes} nodes done`,
    failed && `${failed} failed`,
    heldFor && `held up for ${heldFor}s by a disruption budget`,
  ];
  return parts.filter(Boolean).join(', ') || undefined;
}
