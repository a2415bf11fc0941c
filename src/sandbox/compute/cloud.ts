import { cloudNow } from '../clock.js';
import { type Cluster, instancesOf } from '../gke/model.js';
import { base32 } from '../ids.js';
import type { Cloud } from '../kubernetes/contract.js';
import { regionOf } from '../locations.js';
import { propagateLabels } from './disk-labels.js';
import { instancePath } from './groups.js';
import { diskPath, resource, resourcePath } from './model.js';
import { subnetMadeFor } from './subnets.js';

/** The network tag of a cluster's machines, less its `-node`. */
export function clusterPrefix({ name, id }: Cluster): string {
  return `gke-${name}-${id.slice(0, 8)}`;
}

/** What becomes of a deleted cluster's resources: disks are detached, and a subnet made for it stays. */
export function leaveCloud(cluster: Cluster): void {
  propagateLabels(cluster.world);
  for (const [path, subnet] of subnetMadeFor(cluster)) cluster.world.network.set(path, subnet);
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
  const endpointGroupPaths = (name: string): string[] =>
    cluster.zones.map((zone) => resourcePath(project, zone, 'networkEndpointGroups', name));
  return {
    createDisk({ name, zone, regional, sizeGb, labels, description }) {
      const location = regional ? region : (zone ?? cluster.zones[0] ?? cluster.location);
      const path = diskPath({ project, location, name });
      world.disks.set(path, {
        project,
        location,
        name,
        sizeGb,
        labels: { 'cluster-id-gke-io': base32(cluster.id), ...labels },
        description,
        users: [],
        boot: false,
        createdAt: cloudNow(world),
      });
      return path;
    },
    deleteDisk(handle) {
      world.disks.delete(handle);
    },
    setDiskUsers(handle, machines) {
      propagateLabels(world);
      const users = instancesOf(cluster).filter(({ name }) => machines.includes(name));
      Object.assign(world.disks.get(handle) ?? {}, {
        users: users.map(instancePath),
        attachedAt: cloudNow(world),
      });
    },
    createLoadBalancer({ uid, namespace, name }) {
      world.loadBalancers.set(uid, {
        project,
        region,
        name: `a${uid.replaceAll('-', '')}`.slice(0, 32),
        service: `${namespace}/${name}`,
        cluster: cluster.name,
        nodeTag: `${clusterPrefix(cluster)}-node`,
        createdAt: cloudNow(world),
      });
      return '127.0.0.1';
    },
    deleteLoadBalancer(uid) {
      world.loadBalancers.delete(uid);
    },
    createEndpointGroups(name, description) {
      for (const path of endpointGroupPaths(name)) {
        const group = resource(world, 'networkEndpointGroup', path, cloudNow(world));
        world.network.set(path, { ...group, description, networkEndpointType: 'GCE_VM_IP_PORT', size: 0 });
      }
      return cluster.zones;
    },
    deleteEndpointGroups(name) {
      for (const path of endpointGroupPaths(name)) world.network.delete(path);
    },
    createFilestore(name) {
      const location = cluster.zones[0] ?? cluster.location;
      const handle = `modeInstance/${location}/${name}/vol1`;
      world.filestores.set(handle, { project, location, name });
      return handle;
    },
    deleteFilestore(handle) {
      world.filestores.delete(handle);
    },
  };
}
