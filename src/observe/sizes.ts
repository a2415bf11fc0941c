import type { Place } from '../gcloud/clusters.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import { groupsOf, type InstanceGroup, listInstanceGroups } from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';
import type { NodeState } from '../kube/nodes.js';
import { peekAtNodes } from '../model/connect.js';
import type { Target } from '../model/names.js';
import type { Session } from '../model/session.js';
import type { Observed, Sizes } from '../plan/step.js';
import { ahead, withScope } from '../process/wait.js';
import { findOne, requireCluster } from './find.js';

type Sizer = (cluster: Cluster) => Promise<Observed>;

/** Finds a cluster and reads its pools' sizes, side by side. */
export function observe(session: Session, target: Target): Promise<Observed> {
  return withSizer(session, target.name, async (size) => size(await findOne(session, target)));
}

/** The same for a cluster whose place is known. */
export function observeAt(session: Session, place: Place): Promise<Observed> {
  return withSizer(session, place.name, async (size) => size(await requireCluster(session, place)));
}

export function sized(session: Session, cluster: Cluster): Promise<Observed> {
  return withSizer(session, cluster.name, (size) => size(cluster));
}

/** Instance groups are named after their cluster, so they can be listed while `work` is still looking for it. */
export function withSizer<T>(outer: Session, name: string, work: (size: Sizer) => Promise<T>): Promise<T> {
  return withScope(outer.signal, ({ signal }) => {
    const session = { ...outer, signal };
    const listing = ahead(listGroups(session, name));
    return work(async (cluster) => {
      const groups = await (cluster.name.startsWith(name) ? listing : listGroups(session, cluster.name));
      return { cluster, sizes: await sizesFrom(session, cluster, groups), counted: groups.length === 0 };
    });
  });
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
