import type { Context } from '../../kube/context.js';
import { KubeError } from '../../kube/kube-error.js';
import { asList, conditionOf, deleteObjects, JSON_LINES, type KubeObject, parseObjects } from '../objects.js';

/** Server-side, since a client-side apply cannot hold an object over 256 KiB, as many CRDs are. */
export const APPLY = ['apply', '--server-side', '--force-conflicts'];

/** Kinds that other objects of the same manifest may need. */
const FOUNDATIONS = ['Namespace', 'CustomResourceDefinition'];

/** Applies objects and returns their live state. A Job that has failed or changed is made anew. */
export async function applyObjects(ctx: Context, objects: KubeObject[]): Promise<KubeObject[]> {
  const rank = ({ kind }: KubeObject): number => (FOUNDATIONS.includes(kind) ? 0 : 1);
  const input = asList(objects.toSorted((a, b) => rank(a) - rank(b)));
  const args = [...APPLY, '--field-manager=gketest', '--filename=-', JSON_LINES];
  const apply = async (): Promise<KubeObject[]> =>
    parseObjects(await ctx.kube.kubectl(args, { signal: ctx.signal, input }));

  let staleJobs: KubeObject[];
  try {
    const live = await apply();
    staleJobs = live.filter((job) => job.kind === 'Job' && conditionOf(job, 'Failed')?.status === 'True');
    if (staleJobs.length === 0) return live;
  } catch (error) {
    const text = error instanceof KubeError ? error.result.stderr : '';
    const changed = [...text.matchAll(/Job(?:\.batch)? "([^"]+)" is invalid:.*field is immutable/g)];
    staleJobs = objects.filter(
      ({ kind, metadata }) => kind === 'Job' && changed.some(([, name]) => name === metadata.name),
    );
    if (staleJobs.length === 0) throw error;
  }
  await deleteObjects(ctx, staleJobs);
  return apply();
}

export async function ensureNamespace({ kube, signal }: Context, name: string): Promise<void> {
  try {
    await kube.kubectl(['create', 'namespace', name], { signal, retry: true });
  } catch (error) {
    // An account that may not create namespaces may still use one that is there.
    if (!(error instanceof KubeError && ['exists', 'forbidden'].includes(error.kind))) throw error;
  }
}
