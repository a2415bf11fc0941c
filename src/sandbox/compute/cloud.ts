import { type Cluster, instancesOf } from '../gke/model.js';
import { base32 } from '../ids.js';
import type { Cloud } from '../kubernetes/contract.js';
import { regionOf } from '../locations.js';
import { instancePath } from './groups.js';
import { diskPath } from './model.js';

/** The network tag of a cluster's machines, less its `-node`. */
export function clusterPrefix({ name, id }: Cluster): string {
  return `gke-${name}-${id.slice(0, 8)}`;
}

/** What GKE puts on a cluster's disks. */
export function diskLabels(cluster: Cluster): Record<string, string> {
  return {
    ...cluster.spec.resourceLabels,
    'goog-k8s-cluster-name': cluster.name,
    'goog-k8s-cluster-location': cluster.location,
    'goog-gke-cluster-id-base32': base32(cluster.id),
  };
}

export function detachDisks(cluster: Cluster): void {
  const gone = (user: string): boolean =>
    [...cluster.pools.values()].some(({ groups }) =>
      groups.some(({ baseName }) => user.includes(`/${baseName}-`)),
    );
  for (const disk of cluster.world.disks.values()) disk.users = disk.users.filter((user) => !gone(user));
}

/** Compute Engine, as the controllers in one cluster use it. */
export function cloudFor(cluster: Cluster): Cloud {
  const { world, project } = cluster;
  const region = regionOf(cluster.location);
  return {
    createDisk({ name, zone, regional, sizeGb, labels, description }) {
      const location = regional ? region : (zone ?? cluster.zones[0] ?? cluster.location);
      const path = diskPath({ project, location, name });
      world.disks.set(path, {
        project,
        location,
        name,
        sizeGb,
        labels: { ...diskLabels(cluster), 'goog-gke-volume': '', ...labels },
        description,
        users: [],
        boot: false,
        createdAt: Date.now(),
      });
      return path;
    },
    deleteDisk(handle) {
      world.disks.delete(handle);
    },
    setDiskUsers(handle, machines) {
      const disk = world.disks.get(handle);
      if (disk)
        disk.users = instancesOf(cluster)
          .filter(({ name }) => machines.includes(name))
          .map(instancePath);
    },
    createLoadBalancer({ uid, namespace, name }) {
      world.loadBalancers.set(uid, {
        project,
        region,
        name: `a${uid.replaceAll('-', '')}`.slice(0, 32),
        service: `${namespace}/${name}`,
        cluster: cluster.name,
        nodeTag: `${clusterPrefix(cluster)}-node`,
        createdAt: Date.now(),
      });
      return '127.0.0.1';
    },
    deleteLoadBalancer(uid) {
      world.loadBalancers.delete(uid);
    },
  };
}
