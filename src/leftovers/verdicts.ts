// Which disks may be deleted. A wrong answer here destroys somebody's data, so every doubt spares the disk.
import type { Disk } from '../gcloud/disks.js';
import type { Cluster } from '../gcloud/replies.js';
import { FORMAT, LABEL, runOf } from '../model/labels.js';
import { DISK_LABEL, idLabelOf, isBootDiskOf, namesCluster } from './disk-labels.js';
import type { Volume } from './inventory.js';

export interface Verdict {
  disk: Disk;
  /** `keep` spares the disk and labels it, so that `gc --disks` spares it too. */
  action: 'delete' | 'spare' | 'keep';
  reason: string;
}

export interface Evidence {
  cluster: Cluster;
  /** The values of the cluster-id label that are this cluster's. */
  ids: string[];
  /** Undefined if the Kubernetes API did not answer. */
  volumes: Volume[] | undefined;
  keepDisks: boolean;
}

const MARKED = `labelled ${DISK_LABEL.keep}`;

/** Judges the disks that have something to do with a cluster. Its own machines do not count as users. */
export function judgeDisks(disks: Disk[], evidence: Evidence, { living }: { living: boolean }): Verdict[] {
  return disks
    .filter((disk) => !living || !isBootDiskOf(disk, evidence.cluster))
    .flatMap((disk) => {
      const verdict = judge(disk, evidence);
      if (!verdict) return [];
      return verdict.action === 'delete' && !living
        ? unlessAttached({ disk, ...verdict })
        : { disk, ...verdict };
    });
}

function judge(disk: Disk, evidence: Evidence): Omit<Verdict, 'disk'> | undefined {
  const { cluster, volumes, keepDisks } = evidence;
  const bound = (volumes ?? []).filter(
    ({ disk: { name, location = disk.location } }) => name === disk.name && location === disk.location,
  );
  const volume = bound.find(({ policy }) => policy !== 'delete') ?? bound[0];
  const provisioned = volume && volume.policy !== 'static';
  const proof = provisioned ? `provisioned for volume ${volume.name}` : labelProof(disk, evidence);
  const marked = DISK_LABEL.keep in disk.labels;
  // A stranger's disk is not even labelled.
  const keep = proof && !marked ? 'keep' : 'spare';
  if (volume?.policy === 'static') return { action: keep, reason: `volume ${volume.name} only refers to it` };
  if (!proof) {
    const reason = "only the cluster's name matches, and another cluster may have had that name";
    return namesCluster(disk, cluster) ? { action: 'spare', reason } : undefined;
  }
  if (volume?.policy === 'retain')
    return { action: keep, reason: `volume ${volume.name} has the policy Retain` };
  if (keepDisks) return { action: keep, reason: 'kept on request' };
  if (marked) return { action: 'spare', reason: MARKED };
  if (!volumes && disk.description.includes('kubernetes.io/created-for/')) {
    const reason = 'its volume could not be read and may have the policy Retain; gc --disks deletes it';
    return { action: 'spare', reason };
  }
  return { action: 'delete', reason: proof };
}

function labelProof({ labels }: Disk, { cluster, ids }: Evidence): string | undefined {
  if (ids.includes(labels[DISK_LABEL.clusterId] ?? '')) return "labelled with the cluster's id";
  // After a stockout, the same call makes a cluster in another location with the same gketest-run.
  const another =
    (labels[DISK_LABEL.clusterLocation] ?? cluster.location) !== cluster.location ||
    (labels[DISK_LABEL.clusterName] ?? cluster.name) !== cluster.name;
  const run = runOf(cluster);
  return run && labels[LABEL.run] === run && !another
    ? `labelled with the cluster's ${LABEL.run}`
    : undefined;
}

/** Judges the disks whose cluster is gone. `clusters` must be all of the project's, listed after the disks. */
export function judgeOrphans(disks: Disk[], clusters: Cluster[]): Verdict[] {
  return disks
    .filter((disk) => disk.labels[LABEL.run] && !clusters.some((cluster) => mayBelongTo(disk, cluster)))
    .map((disk): Verdict => {
      if (DISK_LABEL.keep in disk.labels) return { disk, action: 'spare', reason: MARKED };
      if ((disk.labels[LABEL.format] ?? FORMAT) !== FORMAT) {
        return { disk, action: 'spare', reason: `this gketest cannot read its ${LABEL.format}` };
      }
      return unlessAttached({ disk, action: 'delete', reason: `no cluster has its ${LABEL.run}` });
    });
}

/** Somebody may have taken gketest's labels off a cluster to keep it, while its disks still have them. */
function mayBelongTo(disk: Disk, cluster: Cluster): boolean {
  const id = disk.labels[DISK_LABEL.clusterId];
  if (runOf(cluster) === disk.labels[LABEL.run] || (id && id === idLabelOf(cluster))) return true;
  const older = Date.parse(disk.creationTimestamp) < Date.parse(cluster.createTime ?? '');
  return namesCluster(disk, cluster) && !older;
}

function unlessAttached(verdict: Verdict): Verdict {
  const [user] = verdict.disk.users;
  return user ? { ...verdict, action: 'spare', reason: `attached to ${user.split('/').at(-1)}` } : verdict;
}
