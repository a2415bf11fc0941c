import { GketestError } from '../../errors.js';
import { listNodes } from '../../kube/nodes.js';
import { LOADER_LABEL } from './bootstrap.js';
import type { Context } from './context.js';
import { fetchObjects, fullName, type KubeObject, listAll } from './objects.js';
import { containersOf, crashOf, type Pod } from './pod-state.js';
import { deletesItself, hasFailed, whyNotReady } from './readiness.js';

/** The kubelet restarts a script that fails, which gets it past a passing fault such as a locked apt. */
const SCRIPT_RESTARTS = 3;

/** Follows the objects of one workload until they are ready. */
export class Rollout {
  /** The objects that were not ready at the last look. */
  pending: KubeObject[];
  readonly #pool: string | undefined;

  constructor(objects: KubeObject[], pool: string | undefined) {
    this.pending = objects;
    this.#pool = pool;
  }

  /** What is still missing, if anything. Throws once waiting is of no use. */
  async look(ctx: Context): Promise<string | undefined> {
    const live = await fetchObjects(ctx, this.pending);
    const states = await Promise.all(
      this.pending.map(async (object, index) => ({
        object,
        why: await this.#judge(ctx, object, live[index]),
      })),
    );
    const waiting = states.filter(({ why }) => why);
    this.pending = waiting.map(({ object }) => object);
    const [first] = waiting;
    if (!first) return undefined;
    const more = waiting.length > 1 ? `, and ${waiting.length - 1} more` : '';
    return `${first.object.kind} ${fullName(first.object)} (${first.why})${more}`;
  }

  async #judge(ctx: Context, object: KubeObject, live: KubeObject | undefined): Promise<string | undefined> {
    if (!live) return deletesItself(object) ? undefined : 'not found';
    if (hasFailed(live)) throw new GketestError('failed', `${live.kind} ${fullName(live)} failed.`);
    if (this.#pool && live.kind === 'DaemonSet') return whyNotBootstrapped(ctx, live, this.#pool);
    return whyNotReady(live);
  }
}

async function whyNotBootstrapped(
  ctx: Context,
  loader: KubeObject,
  pool: string,
): Promise<string | undefined> {
  const why = whyNotReady(loader);
  if (!why) {
    // The DaemonSet's own count lags behind a node that has just joined.
    const nodes = (await listNodes(ctx.kube, ctx.signal)).filter((node) => node.pool === pool && node.ready);
    const done = Number(loader.status?.numberReady ?? 0);
    return done < nodes.length ? `${done} of ${nodes.length} pods ready` : undefined;
  }
  const pods = await listAll<Pod>(ctx, `/api/v1/namespaces/${loader.metadata.namespace}/pods`, {
    labelSelector: `${LOADER_LABEL}=${pool},pod-template-generation=${loader.metadata.generation}`,
  });
  const failing = pods.find((pod) =>
    containersOf(pod).some(
      (status) => crashOf(status) && !status.state?.running && status.restartCount >= SCRIPT_RESTARTS,
    ),
  );
  if (!failing) return why;
  throw new GketestError('failed', `The script keeps failing on node ${failing.spec.nodeName}.`, {
    hint: 'Correct the script and deploy again.',
  });
}
