// What a cluster has that may outlive it.
import type { Place } from '../gcloud/clusters.js';
import type { Disk, FirewallRule } from '../gcloud/compute.js';
import type { Listed } from '../gcloud/project-listing.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Leftover } from './reports.js';

export interface Volume {
  name: string;
  /** A regional disk has its region. An old in-tree volume names no location. */
  disk: { name: string; location: string | undefined };
  /** `static`: somebody bound a disk that was already there. */
  policy: 'delete' | 'retain' | 'static';
}

/** An Ingress, or a Service that has a load balancer or network endpoint groups. */
export interface Balancer {
  /** As kubectl names it: `service/web`. */
  object: string;
  namespace: string;
  uid: string;
  /** A controller of GKE's holds it until its cloud resources are gone. */
  held: boolean;
  endpointGroups: Place[];
}

/** What only the Kubernetes API knows. */
export interface Inventory {
  volumes: Volume[];
  balancers: Balancer[];
  /** What other drivers made for its volumes, such as Filestore instances. */
  stores: Leftover[];
}

export interface Belongings {
  cluster: Cluster;
  /** Undefined if the Kubernetes API could not be read. */
  inventory: Inventory | undefined;
  /** These two are the whole project's. */
  disks: Listed<Disk>;
  rules: Listed<FirewallRule>;
  /** After a delete, whatever has the cluster's name: another cluster, or still the same. */
  successor?: Cluster | undefined;
}
