import { numberFor } from '../ids.js';
import { clusterPath, locationPath, type Operation } from './model.js';
import { type Condition, conditionsOf, timestamp } from './wire.js';

export interface OperationView {
  name: string;
  zone: string;
  operationType: string;
  status: 'PENDING' | 'RUNNING' | 'DONE';
  selfLink: string;
  targetLink: string;
  startTime: string;
  endTime?: string;
  progress?: { metrics: { name: string; intValue: string }[] };
  statusMessage?: string;
  error?: { code: number; message: string };
  clusterConditions?: Condition[];
  nodepoolConditions?: Condition[];
}

const RPC_CODES: Record<string, number> = {
  RESOURCE_EXHAUSTED: 8,
  FAILED_PRECONDITION: 9,
  INTERNAL: 13,
  UNAVAILABLE: 14,
};

export function operationView(operation: Operation): OperationView {
  const { name, type, cluster, pool, node, startedAt, endedAt, clockOffsetMs, error } = operation;
  const project = numberFor(cluster.project, 12);
  const api = `${cluster.world.url}/v1`;
  const target = [clusterPath({ ...cluster, project }), pool && `nodePools/${pool}`, node && `node/${node}`];
  const metrics = Object.entries(operation.metrics?.() ?? {}).map(([name, n]) => ({
    name,
    intValue: String(n),
  }));
  return {
    name,
    zone: cluster.location,
    operationType: type,
    status: endedAt ? 'DONE' : 'RUNNING',
    selfLink: `${api}/${locationPath(project, cluster.location)}/operations/${name}`,
    targetLink: [api, ...target].filter(Boolean).join('/'),
    startTime: timestamp(startedAt + clockOffsetMs),
    ...(endedAt && { endTime: timestamp(endedAt + clockOffsetMs) }),
    ...(metrics.length > 0 && { progress: { metrics } }),
    ...(error && {
      statusMessage: error.message,
      error: { code: RPC_CODES[error.status] ?? 2, message: error.message },
      [pool ? 'nodepoolConditions' : 'clusterConditions']: conditionsOf(error),
    }),
  };
}
