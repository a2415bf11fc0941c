import { conditionOf, JSON_LINES, type KubeObject, listAll, parseObjects } from '../addons/objects.js';
import type { Context } from '../kube/context.js';
import { complaintOf, KubeError } from '../kube/kube-error.js';

const TIMEOUT_MS = 90_000;

type Definition = KubeObject & {
  spec: { group: string; names: { kind: string }; versions: { served: boolean }[] };
};

/** Hands `save` the objects of each custom kind that has any. Throws, after that, if some could not be read. */
export async function readCustomResources(
  ctx: Pick<Context, 'kube' | 'signal'>,
  save: (resource: string, objects: KubeObject[]) => Promise<unknown>,
): Promise<void> {
  const all = await listAll<Definition>(ctx, '/apis/apiextensions.k8s.io/v1/customresourcedefinitions');
  // kubectl goes on past a kind that it cannot list, but not past one that it cannot find.
  const definitions = all.filter(
    (one) =>
      conditionOf(one, 'Established')?.status === 'True' && one.spec.versions.some(({ served }) => served),
  );
  if (definitions.length === 0) return;
  const resources = definitions.map(({ metadata }) => metadata.name).join();
  const args = ['get', resources, '--all-namespaces', '--request-timeout=10s', JSON_LINES];
  let complaint: string | undefined;
  const output = await ctx.kube
    .kubectl(args, { signal: ctx.signal, timeoutMs: TIMEOUT_MS })
    .catch((error) => {
      if (!(error instanceof KubeError) || error.result.timedOut) throw error;
      complaint = complaintOf(error.result);
      return error.result.stdout;
    });
  const objects = parseObjects(output);
  for (const { metadata, spec } of definitions) {
    const ofKind = objects.filter(
      ({ apiVersion, kind }) => kind === spec.names.kind && apiVersion.startsWith(`${spec.group}/`),
    );
    if (ofKind.length > 0) await save(metadata.name, ofKind);
  }
  if (complaint) throw new Error(complaint);
}
