import type { Context } from '../../kube/context.js';
import { withDeadline } from '../../process/wait.js';
import { eventLines, type KubeEvent, podLines, section } from '../listings.js';
import { fullName, listAll, type Metadata } from '../objects.js';
import { containersOf, crashOf, type Pod, troubledPods } from './pod-state.js';

const EXPLAIN_TIMEOUT_MS = 20_000;
const OUTPUT_LINES = 30;
const EVENT_LINES = 15;

/** Adds what `describe` finds to an error's message, unless the cluster is too broken to say. */
export async function bestEffort(
  ctx: Context,
  describe: (ctx: Context) => Promise<string[]>,
): Promise<string> {
  const deadline = { timeoutMs: EXPLAIN_TIMEOUT_MS, signal: ctx.signal, waitingFor: () => 'details' };
  const lines = await withDeadline(deadline, (signal) => describe({ ...ctx, signal })).catch(() => []);
  return lines.map((line) => `\n${line}`).join('');
}

/** The states, output and events of the pods in trouble that belong to `objects`, or else lie beside them. */
export async function explainObjects(
  ctx: Context,
  objects: { metadata: Metadata }[],
  namespace?: string,
): Promise<string[]> {
  const namespaces = [...new Set([namespace, ...objects.map(({ metadata }) => metadata.namespace)])];
  const inEach = async <T>(resource: string): Promise<T[]> => {
    const paths = namespaces.flatMap((name) => (name ? `/api/v1/namespaces/${name}/${resource}` : []));
    return (await Promise.all(paths.map((path) => listAll<T>(ctx, path)))).flat();
  };
  const [allPods, allEvents] = await Promise.all([inEach<Pod>('pods'), inEach<KubeEvent>('events')]);
  // Controllers name what they make after its owner.
  const ours = (name = ''): boolean =>
    objects.some(({ metadata }) => `${name}-`.startsWith(`${metadata.name}-`));
  const troubled = troubledPods(allPods);
  const own = troubled.filter((pod) => ours(pod.metadata.name));
  const pods = own.length > 0 ? own : troubled;
  const events = allEvents.filter(
    ({ involvedObject: { name } }) => ours(name) || pods.some((pod) => pod.metadata.name === name),
  );
  const warnings = events.filter(({ type }) => type === 'Warning');
  return [
    ...section('Pods', podLines(pods), 10),
    ...(await outputOf(ctx, pods)),
    ...section('Events', eventLines(warnings.length > 0 ? warnings : events).slice(-EVENT_LINES)),
  ];
}

/** The last words of one container: one that crashed, or else one that is still at work. */
async function outputOf({ kube, signal }: Context, pods: Pod[]): Promise<string[]> {
  const containers = pods.flatMap((pod) => containersOf(pod).map((status) => ({ pod, status })));
  const chosen =
    containers.find(({ status }) => crashOf(status)) ??
    containers.find(({ status }) => status.state?.running && !status.ready);
  if (!chosen) return [];
  const { pod, status } = chosen;
  const args = [
    'logs',
    `--namespace=${pod.metadata.namespace}`,
    pod.metadata.name,
    `--container=${status.name}`,
  ];
  const output =
    crashOf(status)?.message ||
    (await kube.kubectl([...args, `--tail=${OUTPUT_LINES}`], { signal, timeoutMs: 10_000 }).catch(() => ''));
  const lines = output.split('\n').filter((line) => line.trim());
  return section(`Output of ${status.name} in ${fullName(pod)}`, lines.slice(-OUTPUT_LINES), OUTPUT_LINES);
}
