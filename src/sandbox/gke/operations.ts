import { sleep } from '../../process/wait.js';
import { durationMs, effectOf, faultError, takeFault } from '../faults/armed.js';
import { numberFor, operationName } from '../ids.js';
import { ApiError, toApiError } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { type Cluster, clusterPath, locationPath, type Operation } from './model.js';
import { Timeline } from './timeline.js';
import { timestamp } from './wire.js';

export interface Job {
  type: string;
  /** The pool that it holds. With none, it holds the whole cluster. */
  pool?: string | undefined;
  work: (timeline: Timeline) => Promise<void>;
  onFailure?: (message: string) => void;
  /** Runs as the operation ends well, before any request can slip in. */
  onSuccess?: () => void;
}

export interface OperationView {
  name: string;
  zone: string;
  operationType: string;
  status: 'PENDING' | 'RUNNING' | 'DONE';
  selfLink: string;
  targetLink: string;
  startTime: string;
  endTime?: string;
  statusMessage?: string;
  error?: { code: number; message: string };
}

const RPC_CODES: Record<string, number> = { RESOURCE_EXHAUSTED: 8, INTERNAL: 13 };

export function operationView(operation: Operation): OperationView {
  const { name, type, cluster, pool, startedAt, endedAt, error } = operation;
  const project = numberFor(cluster.project, 12);
  const api = `${cluster.world.url}/v1`;
  return {
    name,
    zone: cluster.location,
    operationType: type,
    status: endedAt ? 'DONE' : 'RUNNING',
    selfLink: `${api}/${locationPath(project, cluster.location)}/operations/${name}`,
    targetLink: `${api}/${clusterPath({ ...cluster, project })}${pool ? `/nodePools/${pool}` : ''}`,
    startTime: timestamp(startedAt),
    ...(endedAt && { endTime: timestamp(endedAt) }),
    ...(error && {
      statusMessage: error.message,
      error: { code: RPC_CODES[error.status] ?? 2, message: error.message },
    }),
  };
}

/** GKE runs one operation on a cluster, or a few on different pools of it. */
function checkNotBusy(cluster: Cluster, pool: string | undefined): void {
  const rival = [...cluster.running].find((other) => !pool || !other.pool || other.pool === pool);
  if (rival) {
    throw new ApiError(
      'FAILED_PRECONDITION',
      rival.type === 'CREATE_CLUSTER'
        ? `Operation ${rival.name} is currently creating cluster ${cluster.name}. Please wait and try again once it is done.`
        : `Cluster is running incompatible operation ${rival.name}.`,
    );
  }
  const cap = cluster.world.settings.operationCap;
  if (cluster.running.size >= cap) {
    throw new ApiError(
      'RESOURCE_EXHAUSTED',
      `Too many operations: cluster ${cluster.name} hits the concurrent operations quota of ${cap}.`,
    );
  }
}

/** Starts the operation that a request asks for, if GKE's rules allow it now, and returns the reply. */
export function acceptOperation(call: Call, cluster: Cluster, job: Job): OperationView {
  checkNotBusy(cluster, job.pool);
  if (cluster.failure && job.type !== 'DELETE_CLUSTER') {
    throw new ApiError(
      'FAILED_PRECONDITION',
      `Cluster ${cluster.name} is in status ERROR and can only be deleted.`,
    );
  }
  const zones = cluster.pools.get(job.pool ?? '')?.groups.map(({ zone }) => zone) ?? cluster.zones;
  const subject = { zones, ...call };
  const slowness = takeFault(call.world, subject, ['slow']);
  const fault = takeFault(call.world, subject, ['fail', 'fail-late']);
  const work = async (timeline: Timeline): Promise<void> => {
    if (slowness) timeline.delay(durationMs(slowness));
    if (!fault || effectOf(fault) === 'fail-late') await job.work(timeline);
    else if (fault.seconds === undefined) await timeline.spend('update');
    else await sleep(durationMs(fault));
    if (fault) throw faultError(fault, subject);
  };
  return { ...operationView(beginOperation(cluster, { ...job, work })), status: 'PENDING' };
}

/** Starts an operation whatever else is running, as GKE does with its own. */
export function beginOperation(cluster: Cluster, job: Job): Operation {
  const operation: Operation = {
    name: operationName(),
    type: job.type,
    cluster,
    pool: job.pool,
    startedAt: Date.now(),
  };
  const timeline = new Timeline(operation);
  cluster.world.operations.set(operation.name, operation);
  cluster.running.add(operation);
  void (async () => {
    try {
      await job.work(timeline);
    } catch (thrown) {
      operation.error = toApiError(thrown);
    }
    operation.endedAt = Date.now();
    cluster.running.delete(operation);
    if (operation.error) job.onFailure?.(operation.error.message);
    else job.onSuccess?.();
  })();
  return operation;
}

function isInScope({ project, location }: Call, { cluster }: Operation): boolean {
  return cluster.project === project && (location === '-' || cluster.location === location);
}

export function getOperation(call: Call): OperationView {
  const operation = call.world.operations.get(call.name);
  if (operation && isInScope(call, operation)) return operationView(operation);
  throw new ApiError(
    'NOT_FOUND',
    `Not found: ${locationPath(call.project, call.location)}/operations/${call.name}.`,
  );
}

export function listOperations(call: Call): { operations?: OperationView[] } {
  const operations = [...call.world.operations.values()].filter((operation) => isInScope(call, operation));
  return operations.length > 0 ? { operations: operations.map(operationView) } : {};
}
