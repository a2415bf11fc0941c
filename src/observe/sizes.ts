import { step } from '../events.js';
import { waitUntilIdle } from '../gcloud/change.js';
import type { Place } from '../gcloud/clusters.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import { groupsOf, type InstanceGroup, listInstanceGroups } from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';
import type { NodeState } from '../kube/nodes.js';
import { peekAtNodes } from '../model/connect.js';
import { deadlineMs, type Session } from '../model/session.js';
import type { Observed, Sizes } from '../plan/step.js';
import { ahead, withDeadline, withScope } from '../process/wait.js';
import { lookFor, notFound, type Target } from './find.js';

/** Reads a cluster and its pools' sizes, side by side. Nothing if there is no such cluster. */
export function observe(
  session: Session,
  target: Target,
): Promise<{ observed?: Observed; elsewhere?: string }> {
  return withScope(session.signal, async ({ signal }) => {
    const groups = ahead(listGroups({ ...session, signal }, target.name));
    const { cluster, elsewhere } = await lookFor(session, target);
    if (!cluster) return { elsewhere };
    const listed = await groups;
    return {
      observed: { cluster, sizes: await sizesFrom(session, cluster, listed), counted: listed.length === 0 },
    };
  });
}

export async function requireObserved(session: Session, target: Target): Promise<Observed> {
  const { observed, elsewhere } = await observe(session, target);
  if (observed) return observed;
  throw notFound(session, target, elsewhere);
}

export async function readSizes(session: Session, cluster: Cluster): Promise<Sizes> {
  return sizesFrom(session, cluster, await listGroups(session, cluster.name));
}

function listGroups({ gcloud, signal }: Session, cluster: string): Promise<InstanceGroup[]> {
  return listInstanceGroups(gcloud, cluster, signal).catch((error: unknown) => {
    if (isGcloudError(error, 'denied', 'api-disabled', 'other')) return [];
    throw error;
  });
}

/** A pool's size is its instance groups' target. Where those cannot be read, its Nodes are counted. */
async function sizesFrom(session: Session, cluster: Cluster, groups: InstanceGroup[]): Promise<Sizes> {
  const targets = new Map(groups.map(({ zone, name, targetSize }) => [`${zone}/${name}`, targetSize]));
  const sizes: Sizes = new Map();
  for (const pool of cluster.nodePools) {
    const perZone = groupsOf(pool).map(({ zone, name }) => targets.get(`${zone}/${name}`));
    if (perZone.length > 0 && perZone.every((size) => size !== undefined)) sizes.set(pool.name, perZone);
  }
  const hasAll = cluster.nodePools.every(({ name }) => sizes.has(name));
  return hasAll ? sizes : new Map([...countedSizes(cluster, await peekAtNodes(session, cluster)), ...sizes]);
}

/** Sizes as the Nodes show them, which takes a tenth of the time but lags behind the targets. */
export function countedSizes(cluster: Cluster, nodes: NodeState[] | undefined): Sizes {
  if (!nodes) return new Map();
  const countIn = (pool: string, zone: string): number =>
    nodes.filter((node) => node.pool === pool && node.zone === zone).length;
  return new Map(
    cluster.nodePools.map((pool) => [pool.name, groupsOf(pool).map(({ zone }) => countIn(pool.name, zone))]),
  );
}

export function isBusy({ status, nodePools }: Cluster): boolean {
  const statuses = [status, ...nodePools.map((pool) => pool.status)];
  return statuses.some((value) => ['PROVISIONING', 'RECONCILING', 'STOPPING'].includes(value));
}

/** Waits for whatever GKE is doing to a cluster: an interrupted call's work, or its own. */
export async function waitOutOperations(session: Session, place: Place): Promise<void> {
  await step(session.emit, `Wait for GKE to finish its work on ${place.name}`, (progress) => {
    const waitingFor = (): string => `GKE to finish its work on ${place.name}`;
    return withDeadline(
      { timeoutMs: deadlineMs(session, 240), signal: session.signal, waitingFor },
      (signal) => waitUntilIdle({ gcloud: session.gcloud, signal, progress }, place),
    );
  });
}
