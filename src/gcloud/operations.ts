import { GcloudError } from './gcloud-error.js';
import type { Operation } from './replies.js';

/** Tells the operation of one change from all the others in its location. */
export interface OperationPattern {
  cluster: string;
  pool?: string;
  types: string[];
}

/** Links carry the project's number and say `zones` or `locations`, so only their tail is read. */
export function targetOf({ targetLink }: Operation): {
  cluster: string | undefined;
  pool: string | undefined;
} {
  const [, cluster, pool] = /\/clusters\/([^/]+)(?:\/nodePools\/([^/]+))?$/.exec(targetLink) ?? [];
  return { cluster, pool };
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
  const { cluster, pool } = targetOf(operation);
  return `${operation.operationType} on ${pool ? `pool ${pool}` : `cluster ${cluster}`}`;
}
