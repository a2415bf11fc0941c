import { cloudNow } from '../clock.js';
import { type Cluster, instancesOf } from '../gke/model.js';
import { base32 } from '../ids.js';
import type { World } from '../world.js';
import { instancePath } from './groups.js';

/** What GKE puts on a cluster's disks. */
export function diskLabels(cluster: Cluster): Record<string, string> {
  return {
    ...cluster.spec.resourceLabels,
    'goog-k8s-cluster-name': cluster.name,
    'goog-k8s-cluster-location': cluster.location,
    'goog-gke-cluster-id-base32': base32(cluster.id),
    'goog-gke-volume': '',
  };
}

/** Plays GKE's hourly job, which labels whatever is attached to a node, whoever made it. */
export function propagateLabels(world: World): void {
  const due = cloudNow(world) - world.settings.diskLabelSeconds * 1000;
  const machines = [...world.clusters.values()].flatMap(instancesOf);
  const clusters = new Map(machines.map((machine) => [instancePath(machine), machine.group.pool.cluster]));
  for (const disk of world.disks.values()) {
    const cluster = clusters.get(disk.users[0] ?? '');
    if (cluster && (disk.attachedAt ?? disk.createdAt) <= due) {
      disk.labels = { ...disk.labels, ...diskLabels(cluster) };
    }
  }
}
