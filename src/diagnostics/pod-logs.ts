import PQueue from 'p-queue';
import { inGkeNamespace } from '../addons/health/placement.js';
import { containersOf, type Pod, podProblem } from '../addons/health/pod-state.js';
import { messageOf } from '../errors.js';
import type { Context } from '../kube/context.js';

const MAX_LOGS = 200;
const MAX_HEALTHY_SYSTEM_LOGS = 20;
const TAIL_LINES = 5000;
const KEPT_CHARACTERS = 1_000_000;
/** The server cuts a log's end off at this size, so it is well above what is kept. */
const FETCHED_BYTES = 8 * KEPT_CHARACTERS;
const LOG_TIMEOUT_MS = 20_000;

export interface LogSource {
  file: string;
  args: string[];
}

/** The logs worth having, most telling first: pods in trouble, the user's, then a few of GKE's. */
export function chooseLogs(pods: Pod[]): { chosen: LogSource[]; skipped: LogSource[] } {
  const suspect = (pod: Pod): boolean =>
    podProblem(pod) !== undefined || containersOf(pod).some(({ restartCount }) => restartCount > 0);
  const healthy = pods.filter((pod) => !suspect(pod));
  const wanted = [...pods.filter(suspect), ...healthy.filter((pod) => !inGkeNamespace(pod.metadata))].flatMap(
    logsOf,
  );
  const all = [...wanted, ...healthy.filter((pod) => inGkeNamespace(pod.metadata)).flatMap(logsOf)];
  const count = Math.min(MAX_LOGS, wanted.length + MAX_HEALTHY_SYSTEM_LOGS);
  return { chosen: all.slice(0, count), skipped: all.slice(count) };
}

function logsOf(pod: Pod): LogSource[] {
  const { namespace, name } = pod.metadata;
  return containersOf(pod).flatMap(({ name: container, state, lastState }) => {
    const base = `pod-logs/${namespace}/${name}/${container}`;
    const args = ['logs', `--namespace=${namespace}`, name, `--container=${container}`];
    return [
      ...(state?.running || state?.terminated ? [{ file: `${base}.log`, args }] : []),
      ...(lastState?.terminated ? [{ file: `${base}.previous.log`, args: [...args, '--previous'] }] : []),
    ];
  });
}

/** Hands each log to `save`, which may cut it with `endOf`. Throws, once all have been tried, if some could not be read. */
export async function readLogs(
  { kube, signal }: Pick<Context, 'kube' | 'signal'>,
  sources: LogSource[],
  save: (file: string, log: string) => Promise<void>,
): Promise<void> {
  const failures: string[] = [];
  const limits = [`--tail=${TAIL_LINES}`, `--limit-bytes=${FETCHED_BYTES}`, '--timestamps'];
  await new PQueue({ concurrency: 6 }).addAll(
    sources.map(({ file, args }) => async () => {
      try {
        await save(file, await kube.kubectl([...args, ...limits], { signal, timeoutMs: LOG_TIMEOUT_MS }));
      } catch (error) {
        failures.push(`${file}: ${messageOf(error)}`);
      }
    }),
  );
  if (failures.length > 0) {
    throw new Error(
      `${failures.length} of ${sources.length} logs could not be read. The first: ${failures[0]}`,
    );
  }
}

export function endOf(log: string): string {
  return log.length > KEPT_CHARACTERS ? `[earlier output left out]\n${log.slice(-KEPT_CHARACTERS)}` : log;
}
