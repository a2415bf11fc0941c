import { type Container, type ContainerStatus, type Pod, timestamp } from '../api/objects.js';

/** A pod's annotation that picks its fate: `crash`, `unready` or `running`. */
const SIMULATE = 'sandbox.gketest/simulate';
const MISSING_IMAGE = 'does-not-exist';
// A Job's default backoff limit, so that a crashing Job fails.
const CRASH_RESTARTS = 6;

type Fate = 'blocked' | 'no-image' | 'crash-loop' | 'failed' | 'completed' | 'unready' | 'running';

function mainFate({ metadata, spec }: Pod): Fate {
  const wish = metadata.annotations?.[SIMULATE];
  if (wish === 'crash') return spec.restartPolicy === 'Never' ? 'failed' : 'crash-loop';
  if (wish === 'unready' || wish === 'running') return wish;
  return spec.restartPolicy === 'Always' ? 'running' : 'completed';
}

function containerStatus({ name, image }: Container, fate: Fate, now: string): ContainerStatus {
  const ended = (exitCode: number): ContainerStatus['state'] => {
    const terminated = {
      exitCode,
      reason: exitCode ? 'Error' : 'Completed',
      startedAt: now,
      finishedAt: now,
    };
    return { terminated };
  };
  const states: Record<Fate, ContainerStatus['state']> = {
    blocked: { waiting: { reason: 'PodInitializing' } },
    'no-image': { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}"` } },
    'crash-loop': {
      waiting: { reason: 'CrashLoopBackOff', message: `Back-off restarting failed container ${name}` },
    },
    failed: ended(1),
    completed: ended(0),
    unready: { running: { startedAt: now } },
    running: { running: { startedAt: now } },
  };
  const state = states[fate];
  const history = fate === 'crash-loop' ? { restartCount: CRASH_RESTARTS, lastState: ended(1) } : {};
  const details = { imageID: '', started: Boolean(state.running), restartCount: 0, ...history };
  return { name, image, state, ready: fate === 'running', ...details };
}

function phaseOf(containers: ContainerStatus[]): string {
  if (containers.some(({ state }) => state.waiting && state.waiting.reason !== 'CrashLoopBackOff')) {
    return 'Pending';
  }
  if (!containers.every(({ state }) => state.terminated)) return 'Running';
  return containers.some(({ state }) => state.terminated?.exitCode) ? 'Failed' : 'Succeeded';
}

/** The status that a pod settles in, which follows from its spec and annotations alone. */
export function settledStatus(pod: Pod): Pod['status'] {
  const now = timestamp();
  const fate = mainFate(pod);
  let initialized = true;
  const initContainerStatuses = (pod.spec.initContainers ?? []).map((container) => {
    if (!initialized) return containerStatus(container, 'blocked', now);
    initialized = !container.image.includes(MISSING_IMAGE);
    if (!initialized) return containerStatus(container, 'no-image', now);
    const sidecarRuns = container.restartPolicy === 'Always' && fate !== 'completed' && fate !== 'failed';
    return { ...containerStatus(container, sidecarRuns ? 'running' : 'completed', now), ready: true };
  });
  const containerStatuses = pod.spec.containers.map((container) => {
    const own = container.image.includes(MISSING_IMAGE) ? 'no-image' : fate;
    return containerStatus(container, initialized ? own : 'blocked', now);
  });

  const phase = phaseOf(containerStatuses);
  const ready = containerStatuses.every((status) => status.ready);
  const unready = phase === 'Succeeded' ? 'PodCompleted' : 'ContainersNotReady';
  const own = (
    [
      ['PodScheduled', true, ''],
      ['Initialized', initialized, 'ContainersNotInitialized'],
      ['ContainersReady', ready, unready],
      ['Ready', ready, unready],
    ] as const
  ).map(([type, holds, reason]) => ({
    type,
    lastTransitionTime: now,
    ...(holds ? { status: 'True' } : { status: 'False', reason }),
  }));
  const others = pod.status.conditions?.filter(({ type }) => !own.some((mine) => mine.type === type)) ?? [];
  const startTime = pod.status.startTime ?? now;
  return { phase, startTime, conditions: [...others, ...own], initContainerStatuses, containerStatuses };
}

export function allContainers(status: Pod['status']): ContainerStatus[] {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
}
