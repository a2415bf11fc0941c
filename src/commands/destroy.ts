import { GketestError } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import { list } from '../gcloud/compute.js';
import type { Cluster } from '../gcloud/replies.js';
import { knownClusters } from '../kube/cluster-folder.js';
import { memberOf } from '../model/group.js';
import { describeSpared, warnOfSpared } from '../model/leaks.js';
import type { Target } from '../model/names.js';
import type { DestroyResult, Leftovers } from '../model/reports.js';
import type { DestroySettings } from '../model/requests.js';
import { assertOurs, type Session } from '../model/session.js';
import { find, notFound } from '../observe/find.js';
import { ahead } from '../process/wait.js';
import { type Deletion, deleteCluster, forget } from '../rounds/deletion.js';

/** Deletes what a name means: a cluster, with any that its call left in other locations, or a group. */
export async function destroy(
  session: Session,
  target: Target,
  { wait, keepDisks, runId }: DestroySettings,
): Promise<DestroyResult> {
  const { name } = target;
  const disks = ahead(list.disk(session.gcloud, session.signal));
  const { clusters, group, elsewhere } = await find(session, { ...target, runId }).catch((cause: unknown) => {
    if (!(cause instanceof GketestError) || !['environment', 'timeout'].includes(cause.code)) throw cause;
    const message = `${cause.message}\nCluster ${name} could not be looked for, and may remain.`;
    throw new GketestError(cause.code, message, { hint: cause.hint, cause });
  });
  if (elsewhere) {
    const absence = notFound(session, target, elsewhere);
    // A list says where the cluster can be. One location may be a slip.
    if (target.locations?.length === 1) throw absence;
    session.emit({ type: 'note', message: `${absence.message} It is left alone.` });
  }
  if (clusters.length === 0) {
    if (!runId) for (const place of await knownHere(session, target)) await forget(session, place);
    return { name, status: 'absent' };
  }
  for (const cluster of clusters) assertOurs(session, cluster);

  const results = await deleteAll(session, clusters, { wait, keepDisks, disks });
  const status = wait === false ? 'deleting' : 'deleted';
  return group ? { name, status, clusters: results } : (Object.values(results)[0] as DestroyResult);
}

/** By member, so twins share one entry. One failure does not stop the others, and is thrown with all that remains of them. */
async function deleteAll(
  session: Session,
  clusters: Cluster[],
  deletion: Deletion,
): Promise<Record<string, DestroyResult>> {
  const shares = new Map<string, Leftovers>(
    clusters.map((each) => [memberOf(each), { deleted: [], spared: [] }]),
  );
  const results: Record<string, DestroyResult> = {};
  const failures: GketestError[] = [];
  const deletes = clusters.map(async (cluster) => {
    const leftovers = shares.get(memberOf(cluster));
    results[memberOf(cluster)] = await deleteCluster(session, cluster, {
      ...deletion,
      beside: clusters,
      leftovers,
    });
  });
  await Promise.all(deletes.map((each) => each.catch((error: GketestError) => failures.push(error))));
  const all = { spared: [...shares.values()].flatMap(({ spared }) => spared) };
  if (failures[0]) {
    const message = [...failures.map((each) => each.message), ...describeSpared(session, all)].join('\n');
    const hint = failures.map((each) => each.hint).join('\n');
    throw new GketestError(failures[0].code, message, { hint, cause: failures[0].cause });
  }
  if (session.rehearsal) warnOfSpared(session, all);
  return Object.fromEntries([...shares.keys()].map((key) => [key, results[key] as DestroyResult]));
}

/** Deletes this very cluster, and no later one of its name. */
export function destroyThis(
  session: Session,
  cluster: Cluster,
  { wait, keepDisks }: DestroySettings,
): Promise<DestroyResult> {
  assertOurs(session, cluster);
  return deleteCluster(session, cluster, { wait, keepDisks, mayDelete: () => true });
}

async function knownHere(session: Session, { name, locations = [] }: Target): Promise<Place[]> {
  const known = await knownClusters(session.site, name);
  return locations.length > 0
    ? locations.map((location) => ({ name, location }))
    : known.filter(({ project }) => project === session.gcloud.scope.project);
}
