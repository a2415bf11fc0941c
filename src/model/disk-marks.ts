// The labels that say whose a disk is, and what was known of it when its cluster was deleted.
import type { Disk } from '../gcloud/compute.js';
import type { Cluster } from '../gcloud/replies.js';

/** gketest's own, and a stored format. */
export const MARK = {
  /** Any value keeps the disk. Only `unverified` can be overridden. */
  keep: 'gketest-keep',
  /** `true`. It counts once the cluster is gone, and only without `gketest-keep`. */
  disposable: 'gketest-disposable',
  cluster: 'gketest-cluster',
  location: 'gketest-location',
} as const;

export const UNVERIFIED = 'unverified';

/** The CSI driver sets `madeFor` at once, and `node` is on boot disks. GKE copies the rest to any attached disk, hourly. */
export const GKE_LABEL = {
  madeFor: 'cluster-id-gke-io',
  node: 'goog-gke-node',
  id: 'goog-gke-cluster-id-base32',
  name: 'goog-k8s-cluster-name',
  location: 'goog-k8s-cluster-location',
} as const;

const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';

/** A cluster's hex id, as its disks' labels spell it. */
export function idLabelOf({ id = '' }: Cluster): string {
  const bits = [...id].map((digit) => Number.parseInt(digit, 16).toString(2).padStart(4, '0')).join('');
  return bits.replace(/.{1,5}/g, (group) => BASE32.charAt(Number.parseInt(group.padEnd(5, '0'), 2)));
}

/** The ids of the clusters that made or used a disk. */
export function idsOn({ labels }: Disk): string[] {
  return [GKE_LABEL.madeFor, GKE_LABEL.id, MARK.cluster].flatMap((key) => labels[key] || []);
}
