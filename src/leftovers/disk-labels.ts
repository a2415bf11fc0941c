// What a disk's labels say about the cluster that it was made for.
import type { Disk } from '../gcloud/disks.js';
import { groupsOf } from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';

export const DISK_LABEL = {
  /** gketest's own, and a stored format: no gketest command deletes a disk that has it. */
  keep: 'gketest-keep',
  clusterName: 'goog-k8s-cluster-name',
  clusterLocation: 'goog-k8s-cluster-location',
  clusterId: 'goog-gke-cluster-id-base32',
} as const;

const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';

/** A cluster's hex id, as its disks' labels spell it. */
export function idLabelOf({ id }: Cluster): string | undefined {
  if (!id || !/^[0-9a-f]+$/.test(id)) return undefined;
  const bits = [...id].map((digit) => Number.parseInt(digit, 16).toString(2).padStart(4, '0')).join('');
  return bits.replace(/.{1,5}/g, (group) => BASE32.charAt(Number.parseInt(group.padEnd(5, '0'), 2)));
}

/** This proves nothing: it also holds for an earlier or a later cluster of that name. */
export function namesCluster({ labels }: Disk, { name, location }: Cluster): boolean {
  return labels[DISK_LABEL.clusterName] === name && labels[DISK_LABEL.clusterLocation] === location;
}

/** A machine is named after its instance group, whose name has a random part, and its boot disk after the machine. */
export function isBootDiskOf({ name, users }: Disk, cluster: Cluster): boolean {
  const prefixes = cluster.nodePools.flatMap(groupsOf).map((group) => group.name.replace(/-grp$/, '-'));
  return (
    users.some((user) => user.endsWith(`/${name}`)) && prefixes.some((prefix) => name.startsWith(prefix))
  );
}

/** Google does not document that the label is the cluster's `id`, so the value on its boot disks counts too. */
export function idLabelsOf(cluster: Cluster, disks: Disk[]): string[] {
  const seen = disks
    .filter((disk) => isBootDiskOf(disk, cluster))
    .map(({ labels }) => labels[DISK_LABEL.clusterId]);
  return [idLabelOf(cluster), ...seen].filter((id): id is string => Boolean(id));
}
