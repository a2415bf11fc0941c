import { type Api, unless } from '../api/client.js';
import type { Reply } from '../api/https.js';
import type { Mirror } from '../api/mirror.js';
import { hasEnded, type Node, type Pod, pathOf } from '../api/objects.js';
import type { Fleet, Member } from './fleet.js';
import { addressPool } from './node-object.js';
import { allContainers, settledStatus } from './pod-status.js';

/** What of a status can change with the pod's spec. */
function outline(status: Pod['status']): string {
  return allContainers(status)
    .map(({ image, ready, state }) => [image, ready, Object.keys(state), state.waiting?.reason])
    .join();
}

/** Plays every node's kubelet: starts the pods bound to it, and finishes their deletion. */
export function runKubelets(api: Api, fleet: Fleet, pods: Mirror<Pod>, nodes: Mirror<Node>): void {
  const nextAddress = addressPool(3);

  async function startPod(pod: Pod, { address }: Member): Promise<void> {
    const status = settledStatus(pod);
    if (outline(status) === outline(pod.status)) return;
    // Events go first: whoever sees the state must find its reason.
    for (const { image, state } of allContainers(status)) {
      const { reason, message } = state.waiting ?? {};
      if (reason === 'ImagePullBackOff') {
        await api.warn('Pod', pod, 'Failed', `Failed to pull image "${image}": not found`);
      }
      if (message) await api.warn('Pod', pod, 'BackOff', message);
    }
    const podIP = pod.status.podIP ?? (pod.spec.hostNetwork ? address : nextAddress());
    await api.patch(`${pathOf('pods', pod)}/status`, {
      metadata: { resourceVersion: pod.metadata.resourceVersion },
      status: { ...status, hostIP: address, podIP, podIPs: [{ ip: podIP }] },
    });
  }

  const revisit = pods.reconcile(async (pod) => {
    const { nodeName } = pod.spec;
    const { deletionTimestamp, deletionGracePeriodSeconds, uid } = pod.metadata;
    // A grace period of zero means that only finalizers hold the pod.
    if (!nodeName || deletionGracePeriodSeconds === 0) return;
    const member = fleet.members.get(nodeName);
    const orphaned = !member && !nodes.items.has(nodeName);
    if (deletionTimestamp || orphaned) await api.delete(pathOf('pods', pod), uid);
    else if (member?.ready && !hasEnded(pod)) await startPod(pod, member);
  });

  nodes.onChange(({ metadata }) => {
    for (const pod of pods.items.values()) if (pod.spec.nodeName === metadata.name) revisit(pod);
  });
}

/** The kubelet's own API, of which only logs can be had without containers. */
export async function answerAsKubelet(api: Api, url: URL): Promise<Reply> {
  const [, call, namespace, name, container] = url.pathname.split('/');
  if (call !== 'containerLogs') {
    const message = 'The sandbox runs no containers: of the kubelet API it serves only logs.';
    const refusal = { apiVersion: 'v1', kind: 'Status', status: 'Failure', code: 501, message };
    return { status: 501, text: JSON.stringify(refusal) };
  }
  const pod = await api
    .request<Pod>('GET', `/api/v1/namespaces/${namespace}/pods/${name}`)
    .catch(unless(404));
  const status = pod && allContainers(pod.status).find((candidate) => candidate.name === container);
  const subject = `container "${container}" in pod "${name}"`;
  const crashLoops = status?.state.waiting?.reason === 'CrashLoopBackOff';
  if (url.searchParams.get('previous') === 'true' && !crashLoops) {
    return { status: 400, text: `previous terminated ${subject} not found` };
  }
  if (!status || (status.state.waiting && !crashLoops)) {
    const reason = status?.state.waiting?.reason ?? 'ContainerCreating';
    return { status: 400, text: `${subject} is waiting to start: ${reason}` };
  }
  const exitCode = crashLoops ? 1 : status.state.terminated?.exitCode;
  const lines = [`Simulated container ${container} started from ${status.image}.`];
  if (exitCode !== undefined) lines.push(`Simulated container ${container} exited with code ${exitCode}.`);
  const stamp = url.searchParams.get('timestamps') === 'true' ? `${pod?.status.startTime} ` : '';
  return { status: 200, text: lines.map((line) => `${stamp}${line}\n`).join('') };
}
