// Decides whether a cluster may be deleted. deletion.ts does the deleting.
import { GketestError, messageOf } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { knownClusters } from '../kube/cluster-folder.js';
import { isSameCluster, runOf } from '../model/labels.js';
import type { Target } from '../model/names.js';
import type { DestroyResult, PlanReport } from '../model/reports.js';
import type { DestroySettings } from '../model/requests.js';
import { assertMayChange, commandFor, type Session } from '../model/session.js';
import { find, lookFor, notFound } from '../observe/find.js';
import { type Deletion, deleteCluster, forget, planDeletion } from './deletion.js';

/** Deletes the cluster that the user named. */
export async function destroy(
  session: Session,
  target: Target,
  { wait, keepDisks, runId }: DestroySettings,
): Promise<DestroyResult> {
  const doomed = await findDoomed(session, target, { runId });
  const deletion = { wait, keepDisks, mayDelete: (): boolean => true };
  const deletes = doomed.map((cluster) => deleteCluster(session, cluster, deletion));
  // One that fails must not cut the others short.
  await Promise.allSettled(deletes);
  if (doomed.length > 0) return (await Promise.all(deletes)).reduce(merged);
  if (!runId) for (const place of await knownHere(session, target)) await forget(session, place);
  return { name: target.name, status: 'absent' };
}

export async function planDestroy(
  session: Session,
  target: Target,
  settings: DestroySettings = {},
): Promise<PlanReport> {
  const doomed = await findDoomed(session, target, settings);
  const plans = await Promise.all(doomed.map((cluster) => planDeletion(session, cluster, settings)));
  return { steps: plans.flat() };
}

/**
 * A delete that the user did not ask for by name. `mayDelete` sees a fresh read of the cluster
 * before the request leaves, and again before every resend. With `wait: false` it is hurried.
 */
export async function deleteIf(
  session: Session,
  place: Place,
  mayDelete: (cluster: Cluster) => boolean,
  settings: Omit<Deletion, 'mayDelete'> = {},
): Promise<DestroyResult> {
  const { cluster } = await lookFor(session, place);
  if (cluster && mayDelete(cluster)) {
    return deleteCluster(session, cluster, { hurried: settings.wait === false, ...settings, mayDelete });
  }
  if (!cluster) await forget(session, place);
  return { name: place.name, status: 'absent' };
}

/** Deletes this very cluster, and no later one of its name. */
export function destroyThis(
  session: Session,
  cluster: Cluster,
  { wait, keepDisks }: DestroySettings,
): Promise<DestroyResult> {
  assertMayChange(session, cluster);
  const settings = { wait, keepDisks, hurried: false };
  return deleteIf(session, cluster, (current) => isSameCluster(current, cluster), settings);
}

/** Deletes the cluster if the call `run` created it. A failure is a leak. */
export async function destroyOwn(session: Session, place: Place, run: string): Promise<DestroyResult> {
  try {
    const result = await deleteIf(session, place, (cluster) => runOf(cluster) === run);
    // Nobody reads the result of a delete that was not asked for.
    for (const { kind, name, location, reason } of result.leftovers?.spared ?? []) {
      session.emit({ type: 'warning', message: `The ${kind} ${name} in ${location} remains: ${reason}` });
    }
    return result;
  } catch (cause) {
    throw leakOf(session, place, cause);
  }
}

/** The error for a delete that failed. Its hint is the command that removes what remains. */
export function leakOf(session: Session, place: Place, cause: unknown): GketestError {
  if (cause instanceof GketestError && cause.code === 'leaked') return cause;
  const message = `Cluster ${place.name} in ${place.location} could not be deleted: ${messageOf(cause)}`;
  return new GketestError('leaked', message, { hint: commandFor(session, 'destroy', place), cause });
}

async function findDoomed(session: Session, target: Target, { runId }: DestroySettings): Promise<Cluster[]> {
  const { clusters, elsewhere } = await find(session, { ...target, runId });
  if (elsewhere) {
    const absence = notFound(session, target, elsewhere);
    // A list says where the cluster can be. One location may be a slip.
    if (target.locations?.length === 1) throw absence;
    session.emit({ type: 'note', message: `${absence.message} It is left alone.` });
  }
  for (const cluster of clusters) assertMayChange(session, cluster);
  return clusters;
}

function merged(a: DestroyResult, b: DestroyResult): DestroyResult {
  if (!a.leftovers || !b.leftovers) return { ...a, ...b };
  const deleted = [...a.leftovers.deleted, ...b.leftovers.deleted];
  return { ...a, leftovers: { deleted, spared: [...a.leftovers.spared, ...b.leftovers.spared] } };
}

async function knownHere(session: Session, { name, locations = [] }: Target): Promise<Place[]> {
  const known = await knownClusters(session.site, name);
  return locations.length > 0
    ? locations.map((location) => ({ name, location }))
    : known.filter(({ project }) => project === session.gcloud.scope.project);
}
