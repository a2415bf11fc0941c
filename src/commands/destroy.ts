import { GketestError } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { knownClusters } from '../kube/cluster-folder.js';
import { LABEL } from '../model/labels.js';
import { warnOfSpared } from '../model/leaks.js';
import type { Target } from '../model/names.js';
import type { DestroyResult, Leftovers } from '../model/reports.js';
import type { DestroySettings } from '../model/requests.js';
import { assertMayChange, type Session } from '../model/session.js';
import { find, notFound } from '../observe/find.js';
import { deleteCluster, forget } from '../rounds/deletion.js';

/** Deletes what a name means: a cluster, with any that its call left in other locations, or a group. */
export async function destroy(
  session: Session,
  target: Target,
  { wait, keepDisks, runId }: DestroySettings,
): Promise<DestroyResult> {
  const { name } = target;
  const { clusters, group, elsewhere } = await find(session, { ...target, runId });
  if (elsewhere) {
    const absence = notFound(session, target, elsewhere);
    // A list says where the cluster can be. One location may be a slip.
    if (target.locations?.length === 1) throw absence;
    session.emit({ type: 'note', message: `${absence.message} It is left alone.` });
  }
  for (const cluster of clusters) assertMayChange(session, cluster);
  if (clusters.length === 0 && !runId)
    for (const place of await knownHere(session, target)) await forget(session, place);

  const shares = new Map(
    clusters.map((cluster) => [keyOf(cluster), { deleted: [], spared: [] } as Leftovers]),
  );
  const outcomes = await Promise.allSettled(
    clusters.map((cluster) =>
      deleteCluster(session, cluster, {
        wait,
        keepDisks,
        beside: clusters,
        leftovers: shares.get(keyOf(cluster)),
      }),
    ),
  );
  const failures = outcomes.flatMap((outcome) =>
    outcome.status === 'rejected' ? [outcome.reason as GketestError] : [],
  );
  if (failures.length > 0 || session.rehearsal)
    for (const leftovers of shares.values()) warnOfSpared(session, leftovers);
  if (failures[0]) {
    const [message, hint] = (['message', 'hint'] as const).map((key) =>
      failures.map((failure) => failure[key]).join('\n'),
    );
    throw new GketestError(failures[0].code, message ?? '', { hint, cause: failures[0].cause });
  }
  const results = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  const { status = 'absent' } = results[0] ?? {};
  if (group)
    return {
      name,
      status,
      clusters: Object.fromEntries(
        clusters.map((cluster, index) => [keyOf(cluster), results[index] as DestroyResult]),
      ),
    };
  return results.find(({ leftovers }) => leftovers) ?? results[0] ?? { name, status };
}

/** Deletes this very cluster, and no later one of its name. */
export function destroyThis(
  session: Session,
  cluster: Cluster,
  { wait, keepDisks }: DestroySettings,
): Promise<DestroyResult> {
  assertMayChange(session, cluster);
  return deleteCluster(session, cluster, { wait, keepDisks, mayDelete: () => true });
}

/** Twins share one entry. */
function keyOf({ name, resourceLabels }: Cluster): string {
  return resourceLabels[LABEL.member] ?? name;
}

async function knownHere(session: Session, { name, locations = [] }: Target): Promise<Place[]> {
  const known = await knownClusters(session.site, name);
  return locations.length > 0
    ? locations.map((location) => ({ name, location }))
    : known.filter(({ project }) => project === session.gcloud.scope.project);
}
