import { allDisks } from '../compute/disks.js';
import type { Disk, Filestore, LoadBalancer, Resource } from '../compute/model.js';
import type { ArmedFault } from '../faults/armed.js';
import { clusterView } from '../gke/cluster-view.js';
import { instancesOf } from '../gke/model.js';
import { operationView } from '../gke/operation-view.js';
import type { Settings } from '../settings.js';
import type { World } from '../world.js';

type Place = { project: string; location: string; cluster: string; pool: string | undefined };

export interface Snapshot {
  settings: Settings;
  faults: ArmedFault[];
  /** As GKE describes them, with their project. */
  clusters: (ReturnType<typeof clusterView> & { project: string })[];
  machines: (Place & { name: string; zone: string; version: string })[];
  disks: Disk[];
  loadBalancers: LoadBalancer[];
  /** Users' firewall rules and routers, network endpoint groups, and subnets that clusters left. */
  network: Resource[];
  filestores: Filestore[];
}

/** As GKE describes it, with its target spelt out and its times in epoch milliseconds. */
export type OperationRecord = ReturnType<typeof operationView> &
  Place & { startedAt: number; endedAt: number | undefined };

export function snapshot(world: World): Snapshot {
  const clusters = [...world.clusters.values()];
  return {
    settings: world.settings,
    faults: world.faults,
    clusters: clusters.map((cluster) => ({ ...clusterView(cluster), project: cluster.project })),
    machines: clusters.flatMap(instancesOf).map(({ name, version, group: { zone, pool } }) => {
      const { project, location, name: cluster } = pool.cluster;
      return { name, project, location, cluster, pool: pool.name, zone, version };
    }),
    disks: allDisks(world),
    loadBalancers: [...world.loadBalancers.values()],
    network: [...world.network.values()],
    filestores: [...world.filestores.values()],
  };
}

export function operationRecords(world: World): OperationRecord[] {
  return [...world.operations.values()].map((operation) => {
    const { project, location, name: cluster } = operation.cluster;
    const { pool, startedAt, endedAt } = operation;
    return { ...operationView(operation), project, location, cluster, pool, startedAt, endedAt };
  });
}
