import { GketestError } from '../../../errors.js';
import { poll } from '../../../process/wait.js';
import { type Api, unless } from '../api/client.js';
import { isNodeBound, type Pod, pathOf } from '../api/objects.js';
import { podsOn } from './fleet.js';

async function evict(api: Api, pod: Pod, signal: AbortSignal): Promise<void> {
  const { name, namespace, uid } = pod.metadata;
  const eviction = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name, namespace },
    deleteOptions: { preconditions: { uid } },
  };
  // 429: a budget forbids it for now. 500: two budgets cover the pod. 403: its namespace is being deleted.
  await api
    .request('POST', `${pathOf('pods', pod)}/eviction`, eviction, signal)
    .catch(unless(403, 404, 409, 429, 500));
}

/** Cordons a node and evicts its pods. Like GKE, it gives up quietly when the time is over. */
export async function drain(
  api: Api,
  node: string,
  options: { timeoutMs: number; signal?: AbortSignal },
): Promise<void> {
  const signal = options.signal ? AbortSignal.any([api.signal, options.signal]) : api.signal;
  signal.throwIfAborted();
  await api.whileUp(api.patch(`/api/v1/nodes/${node}`, { spec: { unschedulable: true } }));
  const waiting = {
    what: `${node} to drain`,
    timeoutMs: options.timeoutMs,
    intervalMs: 50,
    maxIntervalMs: 1000,
  };
  try {
    await poll({ ...waiting, signal }, async (inner) => {
      const pods = (await podsOn(api, node, inner)).filter(
        (pod) => !isNodeBound(pod) && pod.metadata.deletionGracePeriodSeconds !== 0,
      );
      await Promise.all(pods.map((pod) => evict(api, pod, inner)));
      return pods.length > 0 ? `${pods.length} pods are left` : undefined;
    });
  } catch (error) {
    signal.throwIfAborted();
    // A call that the deadline cuts short while the API is away carries the timeout as its cause.
    const cause = error instanceof Error && error.name === 'AbortError' ? error.cause : error;
    if (!(cause instanceof GketestError && cause.code === 'timeout')) throw error;
  }
}
