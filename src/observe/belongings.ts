import type { Place } from '../gcloud/clusters.js';
import { list } from '../gcloud/compute.js';
import { sharedListing } from '../gcloud/project-listing.js';
import { type Cluster, clusterReply } from '../gcloud/replies.js';
import type { Belongings } from '../model/belongings.js';
import { hasNodeTag } from '../model/node-tag.js';
import type { Session } from '../model/session.js';
import { judgeDisks } from '../plan/disks.js';
import { ahead } from '../process/wait.js';
import { lookFor } from './find.js';
import { waitOutOperations } from './idle.js';
import { takeInventory } from './inventory.js';

const listAllClusters = sharedListing(['container', 'clusters'], 'container.clusters.list', clusterReply);

const STALE_MS = 5000;

/** Lists the disks beside the read of the cluster. Nothing if that gives none. With `readAgain`, a busy one is waited for. */
export async function observeBelongings(
  session: Session,
  reading: Promise<Cluster | undefined>,
  {
    disks: listing = ahead(list.disk(session.gcloud, session.signal)),
    readAgain,
  }: {
    disks?: Promise<Belongings['disks']> | undefined;
    readAgain?: (() => Promise<Cluster | undefined>) | undefined;
  } = {},
): Promise<Belongings | undefined> {
  const cluster = await reading;
  if (!cluster) return undefined;
  // The delete would have to wait in any case, and the operation may be what keeps the API away.
  if (cluster.status === 'RECONCILING' && readAgain && !session.rehearsal) {
    await waitOutOperations(session, cluster);
    return observeBelongings(session, readAgain());
  }
  const disksAreAtStake = async (): Promise<boolean> => {
    const disks = await listing;
    return disks.gap !== undefined || hasUnverified({ cluster, inventory: undefined, disks });
  };
  const [inventory, disks, rules] = await Promise.all([
    takeInventory(session, cluster, disksAreAtStake),
    listing,
    hasNodeTag(cluster) ? list['firewall-rule'](session.gcloud, session.signal) : { items: [] },
  ]);
  return { cluster, inventory, disks, rules };
}

/** gcloud writes a label whatever it finds, so `unverified` could replace a stronger mark made since an old listing. */
export async function withFreshMarks(session: Session, seen: Belongings, since: number): Promise<Belongings> {
  if (performance.now() - since < STALE_MS || !hasUnverified(seen)) return seen;
  const disks = await list.disk(session.gcloud, session.signal);
  return disks.gap ? seen : { ...seen, disks };
}

function hasUnverified(seen: Omit<Belongings, 'rules'>): boolean {
  return judgeDisks(seen).some(({ is }) => is === 'unverified');
}

export async function observeAfterDelete(session: Session, before: Belongings): Promise<Belongings> {
  const { gcloud, signal } = session;
  const mayLeaveRules = hasNodeTag(before.cluster) || before.inventory?.balancers.length !== 0;
  const [successor, disks, rules] = await Promise.all([
    lookAmongAll(session, before.cluster),
    list.disk(gcloud, signal),
    mayLeaveRules ? list['firewall-rule'](gcloud, signal) : before.rules,
  ]);
  return { ...before, successor, disks, rules };
}

/** A listing, which deletes that run side by side share. Only a complete one shows that a cluster is gone. */
async function lookAmongAll(session: Session, place: Place): Promise<Cluster | undefined> {
  const { items, gap } = await listAllClusters(session.gcloud, session.signal);
  if (gap) return (await lookFor(session, place)).cluster;
  return items.find(({ name, location }) => name === place.name && location === place.location);
}
