import { GketestError, messageOf } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { knownClusters } from '../kube/cluster-folder.js';
import { removeCredentials } from '../kube/credentials.js';
import { execute } from './execute.js';
import { lookFor, notFound, type Target } from './find.js';
import { runOf } from './labels.js';
import { deleteClusterStep } from './plan/cluster-steps.js';
import { inTurn, type Plan, shownSteps } from './plan/plan.js';
import type { DestroyResult, PlanReport } from './reports.js';
import type { DestroySettings } from './requests.js';
import { assertMayChange, commandFor, planContext, refOf, type Session } from './session.js';

/** Deletes the cluster that the user named. */
export async function destroy(
  session: Session,
  target: Target,
  settings: DestroySettings,
): Promise<DestroyResult> {
  const cluster = await findDoomed(session, target);
  if (cluster) return deleteCluster(session, cluster, (current) => isSameCluster(current, cluster), settings);
  const known = target.location
    ? [{ ...target, location: target.location }]
    : await knownHere(session, target.name);
  for (const place of known) await forget(session, place);
  return { name: target.name, status: 'absent' };
}

export async function planDestroy(session: Session, target: Target): Promise<PlanReport> {
  const cluster = await findDoomed(session, target);
  return { steps: shownSteps(deletionOf(session, cluster?.status === 'STOPPING' ? undefined : cluster)) };
}

/**
 * A delete that the user did not ask for by name. `mayDelete` sees a fresh read of the cluster
 * before the request leaves, and again before every resend.
 */
export async function deleteIf(
  session: Session,
  place: Place,
  mayDelete: (cluster: Cluster) => boolean,
  settings: DestroySettings = {},
): Promise<DestroyResult> {
  const { cluster } = await lookFor(session, place);
  if (cluster && mayDelete(cluster)) return deleteCluster(session, cluster, mayDelete, settings);
  if (!cluster) await forget(session, place);
  return { name: place.name, status: 'absent' };
}

/** Deletes this very cluster, and no later one of its name. */
export function destroyThis(
  session: Session,
  cluster: Cluster,
  settings: DestroySettings,
): Promise<DestroyResult> {
  assertMayChange(session, cluster);
  return deleteIf(session, cluster, (current) => isSameCluster(current, cluster), settings);
}

/** Deletes the cluster if the call `run` created it. A failure is a leak. */
export async function destroyOwn(session: Session, place: Place, run: string): Promise<DestroyResult> {
  try {
    return await deleteIf(session, place, (cluster) => runOf(cluster) === run);
  } catch (cause) {
    const message = `Cluster ${place.name} in ${place.location} could not be deleted: ${messageOf(cause)}`;
    throw new GketestError('leaked', message, { hint: commandFor(session, 'destroy', place), cause });
  }
}

/** A later cluster may have the same name and location. */
export function isSameCluster(a: Cluster, b: Cluster): boolean {
  return a.id === b.id && a.createTime === b.createTime;
}

async function findDoomed(session: Session, target: Target): Promise<Cluster | undefined> {
  const { cluster, elsewhere } = await lookFor(session, target);
  if (elsewhere) throw notFound(session, target, elsewhere);
  if (cluster) assertMayChange(session, cluster);
  return cluster;
}

async function deleteCluster(
  session: Session,
  cluster: Cluster,
  mayDelete: (cluster: Cluster) => boolean,
  { wait }: DestroySettings,
): Promise<DestroyResult> {
  const { name } = cluster;
  const remaining = async (inner: Session): Promise<Cluster | undefined> =>
    (await lookFor(inner, cluster)).cluster;
  const replan = async (inner: Session): Promise<Plan> => {
    const current = await remaining(inner);
    return deletionOf(inner, current && mayDelete(current) ? current : undefined);
  };
  await execute(session, { place: cluster, ...deletionOf(session, cluster), replan, wait }).catch(
    (error: unknown) => {
      if (error !== session.interruption.reason) throw error;
      throw new GketestError(
        'interrupted',
        `Interrupted. Cluster ${name} in ${cluster.location} may still exist.`,
        {
          hint: commandFor(session, 'destroy', cluster),
        },
      );
    },
  );
  const left = wait === false ? undefined : await remaining(session);
  if (left && mayDelete(left)) {
    throw new GketestError(
      'leaked',
      `GKE ended the delete, but cluster ${name} is still there (${left.status}).`,
      {
        hint: commandFor(session, 'destroy', cluster),
      },
    );
  }
  if (!left) await forget(session, cluster);
  return { name, status: wait === false ? 'deleting' : 'deleted' };
}

function deletionOf(session: Session, cluster: Cluster | undefined): Plan {
  return { phases: cluster ? [inTurn([deleteClusterStep(planContext(session, cluster))])] : [], notes: [] };
}

async function knownHere(session: Session, name: string): Promise<Place[]> {
  const known = await knownClusters(session.site, name);
  return known.filter(({ project }) => project === session.gcloud.scope.project);
}

function forget(session: Session, place: Place): Promise<void> {
  return removeCredentials(session.site, refOf(session, place), session.userKubeconfig);
}
