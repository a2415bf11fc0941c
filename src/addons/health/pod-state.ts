import { type Condition, conditionOf, type Metadata } from '../objects.js';

interface Ended {
  exitCode: number;
  reason?: string;
  message?: string;
}

export interface ContainerStatus {
  name: string;
  ready: boolean;
  restartCount: number;
  state?: { waiting?: { reason?: string; message?: string }; running?: object; terminated?: Ended };
  lastState?: { terminated?: Ended };
}

export interface Pod {
  metadata: Metadata;
  spec: { nodeName?: string };
  status?: {
    phase?: string;
    reason?: string;
    message?: string;
    conditions?: Condition[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

export function containersOf({ status }: Pod): ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

/** How a container that is not ready last ended, if that was badly. */
export function crashOf({ ready, state, lastState }: ContainerStatus): Ended | undefined {
  const ended = state?.terminated ?? lastState?.terminated;
  return !ready && ended?.exitCode ? ended : undefined;
}

/** Why a pod is neither Ready nor completed, if so. */
export function podProblem(pod: Pod): string | undefined {
  const { phase = 'Pending', reason, message } = pod.status ?? {};
  if (phase === 'Succeeded') return undefined;
  if (phase !== 'Failed' && conditionOf(pod, 'Ready')?.status === 'True') return undefined;
  const scheduled = conditionOf(pod, 'PodScheduled');
  const details = [
    reason,
    message,
    scheduled?.status === 'False' ? scheduled.message : undefined,
    ...containersOf(pod).map(containerProblem),
  ].filter(Boolean);
  const state = phase === 'Running' ? 'Running, not Ready' : phase;
  return details.length > 0 ? `${state}: ${details.join('; ')}` : state;
}

function containerProblem(container: ContainerStatus): string | undefined {
  const { name, restartCount, state } = container;
  const crash = crashOf(container);
  if (crash) {
    const reason = crash.reason && crash.reason !== 'Error' ? ` (${crash.reason})` : '';
    return `${name} exited with code ${crash.exitCode}${reason}${restartCount ? `, restarts: ${restartCount}` : ''}`;
  }
  const { reason, message } = state?.waiting ?? {};
  if (!reason || reason === 'PodInitializing') return undefined;
  return `${name} is in ${reason}${message ? ` (${message})` : ''}`;
}

/** The pods that are in trouble. Those that are going away, or that their owner makes up for, are not. */
export function troubledPods(pods: Pod[]): Pod[] {
  const ownerOf = (pod: Pod, ownerKind: string): string | undefined =>
    pod.metadata.ownerReferences?.find(({ kind }) => kind === ownerKind)?.uid;
  const succeededJobs = new Set(
    pods.filter((pod) => pod.status?.phase === 'Succeeded').flatMap((pod) => ownerOf(pod, 'Job') ?? []),
  );
  // A ReplicaSet replaces a pod that was evicted or lost its spot node, but leaves the failed one listed.
  const madeUpFor = (pod: Pod): boolean =>
    pod.status?.phase === 'Failed' &&
    (ownerOf(pod, 'ReplicaSet') !== undefined || succeededJobs.has(ownerOf(pod, 'Job') ?? ''));
  return pods.filter((pod) => podProblem(pod) && !pod.metadata.deletionTimestamp && !madeUpFor(pod));
}
