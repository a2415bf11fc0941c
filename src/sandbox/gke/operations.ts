import { sleep } from '../../process/wait.js';
import { cloudNow } from '../clock.js';
import { durationMs, effectOf, faultError, takeFault } from '../faults/armed.js';
import { operationName } from '../ids.js';
import { ApiError, toApiError } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { type Cluster, locationPath, type Operation, type OperationTraits } from './model.js';
import { type OperationView, operationView } from './operation-view.js';
import { Timeline } from './timeline.js';

export interface Job extends OperationTraits {
  work: (timeline: Timeline) => Promise<void>;
  onFailure?: (error: ApiError) => void;
  /** Runs as the operation ends well, before any request can slip in. */
  onSuccess?: () => void;
}

function heldPool({ pool, holdsCluster }: OperationTraits): string | undefined {
  return holdsCluster ? undefined : pool;
}

/** GKE runs one operation on a cluster, or a few on different pools of it. */
function checkNotBusy(cluster: Cluster, pool: string | undefined): void {
  const rival = [...cluster.running].find((other) => !pool || (heldPool(other) ?? pool) === pool);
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
  checkNotBusy(cluster, heldPool(job));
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
  const { progress, ...reply } = operationView(beginOperation(cluster, { ...job, work }));
  return { ...reply, status: job.pool ? 'PENDING' : 'RUNNING' };
}

/** Starts an operation whatever else is running, as GKE does with its own. */
export function beginOperation(cluster: Cluster, job: Job): Operation {
  const { work, onFailure, onSuccess, ...traits } = job;
  const operation: Operation = {
    ...traits,
    name: operationName(cloudNow(cluster.world)),
    cluster,
    startedAt: Date.now(),
    clockOffsetMs: cluster.world.settings.clockOffsetSeconds * 1000,
  };
  const timeline = new Timeline(operation);
  cluster.world.operations.set(operation.name, operation);
  cluster.running.add(operation);
  void (async () => {
    try {
      await work(timeline);
    } catch (thrown) {
      operation.error = toApiError(thrown);
    }
    const reached = operation.metrics?.();
    operation.metrics = reached && (() => reached);
    operation.endedAt = Date.now();
    cluster.running.delete(operation);
    if (operation.error) onFailure?.(operation.error);
    else onSuccess?.();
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
