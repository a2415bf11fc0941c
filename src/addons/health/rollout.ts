import { GketestError } from '../../errors.js';
import type { Context } from '../../kube/context.js';
import { listNodes } from '../../kube/nodes.js';
import { fetchObjects, fullName, type KubeObject } from '../objects.js';
import { failingLoaders } from '../sources/bootstrap.js';
import { deletesItself, hasFailed, whyNotReady } from './readiness.js';

/** The objects that are not ready now; `pool` says that they are its loader. Throws once waiting is of no use. */
export async function unreadyAmong(
  ctx: Context,
  objects: KubeObject[],
  pool: string | undefined,
): Promise<{ object: KubeObject; why: string }[]> {
  const live = await fetchObjects(ctx, objects);
  const judge = async (object: KubeObject, now: KubeObject | undefined): Promise<string | undefined> => {
    if (!now) return deletesItself(object) ? undefined : 'not found';
    if (hasFailed(now)) throw new GketestError('failed', `${now.kind} ${fullName(now)} failed.`);
    return pool && now.kind === 'DaemonSet' ? whyNotBootstrapped(ctx, now, pool) : whyNotReady(now);
  };
  const reasons = await Promise.all(objects.map((object, index) => judge(object, live[index])));
  return objects.flatMap((object, index) =>
    reasons[index]
      ? { object, why: `${object.kind} ${fullName(live[index] ?? object)} (${reasons[index]})` }
      : [],
  );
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
  const [failing] = await failingLoaders(ctx, pool);
  if (!failing) return why;
  throw new GketestError('failed', `The script keeps failing on node ${failing.spec.nodeName}.`, {
    hint: 'Correct the script and deploy again.',
  });
}
