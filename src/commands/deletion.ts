// Deletes one cluster with what it would leave behind. Every path that deletes a cluster comes through here.
import { GketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import type { Place } from '../gcloud/clusters.js';
import { sharedListing } from '../gcloud/project-listing.js';
import { type Cluster, clusterReply } from '../gcloud/replies.js';
import { removeCredentials } from '../kube/credentials.js';
import { balancerSteps, removeBalancers } from '../leftovers/balancers.js';
import { diskSteps, orphansCommand } from '../leftovers/disks.js';
import { takeInventory } from '../leftovers/inventory.js';
import { Sweep } from '../leftovers/sweep.js';
import { isSameCluster } from '../model/labels.js';
import type { DestroyResult, PlannedStep } from '../model/reports.js';
import type { DestroySettings } from '../model/requests.js';
import { commandFor, planContext, refOf, type Session } from '../model/session.js';
import { lookFor } from '../observe/find.js';
import { waitOutOperations } from '../observe/idle.js';
import { deleteClusterStep } from '../plan/cluster/steps.js';
import { type Plan, shownSteps } from '../plan/step.js';
import { withScope } from '../process/wait.js';

export interface Deletion extends DestroySettings {
  /** Sees every fresh read of the cluster. Once it says no, the cluster and its disks are left alone. */
  mayDelete(cluster: Cluster): boolean;
  /** The caller has seconds to live, so the Kubernetes API gets next to no time. */
  hurried?: boolean | undefined;
  /** Told when GKE has, or may have, accepted the delete. */
  onAccepted?: (() => void) | undefined;
}

const API_PATIENCE_MS = 20_000;
const HURRIED_PATIENCE_MS = 1000;
/** After this long, the read that allowed the delete is repeated. */
const STALE_MS = 3000;

const listAllClusters = sharedListing(['container', 'clusters'], clusterReply);

/** `cluster` has just been read. The status is `absent` if `mayDelete` then changed its mind. */
export function deleteCluster(outer: Session, cluster: Cluster, deletion: Deletion): Promise<DestroyResult> {
  const { name, location } = cluster;
  return withScope(outer.signal, ({ signal }) =>
    deleteAndSweep({ ...outer, signal }, cluster, deletion),
  ).catch((error: unknown) => {
    if (error !== outer.interruption.reason) throw error;
    throw new GketestError('interrupted', `Interrupted. Cluster ${name} in ${location} may still exist.`, {
      hint: commandFor(outer, 'destroy', cluster),
    });
  });
}

export async function planDeletion(
  session: Session,
  cluster: Cluster,
  { wait, keepDisks }: DestroySettings,
): Promise<PlannedStep[]> {
  const inventory = await takeInventory(session, cluster, API_PATIENCE_MS);
  const verdicts = await new Sweep(session, cluster, inventory, keepDisks).foresee();
  return [
    ...balancerSteps(inventory?.balancers ?? []),
    ...diskSteps(session, verdicts, 'keep'),
    ...shownSteps(planFor(session, cluster.status === 'STOPPING' ? undefined : cluster).steps),
    ...(wait === false ? [] : diskSteps(session, verdicts, 'delete')),
  ];
}

export function forget(session: Session, place: Place): Promise<void> {
  return removeCredentials(session.site, refOf(session, place), session.userKubeconfig);
}

async function deleteAndSweep(
  session: Session,
  cluster: Cluster,
  deletion: Deletion,
): Promise<DestroyResult> {
  const { name } = cluster;
  const { wait, mayDelete } = deletion;
  let reprieved = false;
  const replan = async (inner: Session): Promise<Plan> => {
    const { cluster: current } = await lookFor(inner, cluster);
    const same = current !== undefined && isSameCluster(current, cluster);
    reprieved = same && !mayDelete(current);
    return planFor(inner, same && !reprieved ? current : undefined);
  };
  const { sweep, plan } = await prepare(session, cluster, deletion, replan);
  await execute(session, { steps: plan.steps.map((step) => ({ ...step, wait })) }, { replan });
  deletion.onAccepted?.();
  if (reprieved) return { name, status: 'absent' };
  if (wait === false) {
    await forget(session, cluster);
    return { name, status: 'deleting' };
  }
  const [left, findings] = await Promise.all([readAfterDelete(session, cluster), sweep.lookAfter()]);
  if (left && isSameCluster(left, cluster)) {
    const message = `GKE ended the delete, but cluster ${name} is still there (${left.status}).`;
    throw new GketestError('leaked', message, { hint: commandFor(session, 'destroy', cluster) });
  }
  if (!left) await forget(session, cluster);
  const leftovers = await sweep.clear(findings).catch((error: unknown) => {
    if (error !== session.interruption.reason) throw error;
    const message = `Interrupted. Cluster ${name} is deleted, but its disks may still exist.`;
    throw new GketestError('interrupted', message, { hint: orphansCommand(session) });
  });
  return { name, status: 'deleted', ...(leftovers && { leftovers }) };
}

/** Does what needs the cluster alive. For one with neither load balancers nor disks to keep, that is one kubectl call. */
async function prepare(
  session: Session,
  cluster: Cluster,
  { keepDisks, hurried = false }: Deletion,
  replan: (session: Session) => Promise<Plan>,
): Promise<{ sweep: Sweep; plan: Plan }> {
  const timeoutMs = hurried ? HURRIED_PATIENCE_MS : API_PATIENCE_MS;
  let readAt = performance.now();
  let inventory = await takeInventory(session, cluster, timeoutMs);
  // A running operation may be the one that extends the cluster, which must then keep its Services. Or
  // it may be what keeps the API away, and the delete would have to wait for it in any case.
  const needsIdle = inventory ? inventory.balancers.length > 0 : cluster.status === 'RECONCILING';
  let plan = planFor(session, cluster);
  if (needsIdle && !hurried) {
    await waitOutOperations(session, cluster);
    plan = await replan(session);
    if (plan.steps.length === 0) return { sweep: new Sweep(session, cluster, inventory, keepDisks), plan };
    readAt = performance.now();
    inventory ??= await takeInventory(session, cluster, timeoutMs);
  }
  const sweep = new Sweep(session, cluster, inventory, keepDisks);
  await Promise.all([
    inventory?.balancers.length && removeBalancers(session, inventory, { timeoutMs, wait: !hurried }),
    sweep.keepsDisks && sweep.protect(),
  ]);
  const stale = !hurried && performance.now() - readAt > STALE_MS;
  return { sweep, plan: stale ? await replan(session) : plan };
}

/** A listing, which deletes that run side by side share. Only a complete one shows that a cluster is gone. */
async function readAfterDelete(session: Session, place: Place): Promise<Cluster | undefined> {
  const listed = await listAllClusters(session.gcloud, session.signal).catch(() => undefined);
  if (!listed || listed.partial) return (await lookFor(session, place)).cluster;
  return listed.items.find(({ name, location }) => name === place.name && location === place.location);
}

function planFor(session: Session, cluster: Cluster | undefined): Plan {
  return { steps: cluster ? [deleteClusterStep(planContext(session, cluster))] : [] };
}
