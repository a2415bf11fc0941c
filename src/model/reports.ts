// What commands and library calls return. `--json` prints these as they are.
import type { Autoscaling } from '../config/types.js';

export interface PoolSummary {
  name: string;
  status: string;
  version: string;
  zones: string[];
  machineType: string | null;
  autoscaling: Autoscaling | null;
  imageStreaming: boolean;
}

export interface PoolInfo extends PoolSummary {
  /** The size that the pool is heading for, over all zones; null where it cannot be read. */
  totalNodes: number | null;
  /** Null where the Kubernetes API does not answer. */
  readyNodes: number | null;
  /** The settings that differ from a config, when `status` is given one. */
  needsUpdate?: string[];
}

export interface ClusterSummary {
  /** GKE's. */
  name: string;
  /** The name that a cluster from a stock was deployed under. */
  alias: string | null;
  /** A job has taken it from a stock. */
  fromStock: boolean;
  project: string;
  location: string;
  status: string;
  version: string;
  autopilot: boolean;
  channel: string | null;
  owner: string | null;
  createdAt: string | null;
  /** Null for a cluster that never expires or is not gketest's. */
  expiresAt: string | null;
  podCidr: string | null;
  /** The default for new pools. */
  imageStreaming: boolean;
  pools: PoolSummary[];
}

export interface ClusterInfo extends ClusterSummary {
  /** The private kubeconfig. */
  kubeconfig: string;
  context: string;
  pools: PoolInfo[];
}

/** A group's results, by member. */
export interface Grouped<T> {
  name: string;
  clusters: Record<string, T>;
}

export interface GroupInfo extends Grouped<ClusterInfo> {
  /** It has a context for each member, the first of them current. */
  kubeconfig: string;
}

export interface UpgradeResult extends ClusterInfo {
  upgrade: {
    from: string;
    to: string;
    steps: { description: string; seconds: number }[];
    /** Null where the API was not watched. */
    apiUnreachableSeconds: number | null;
    /** Disruption budgets that allowed no eviction at the start, as `namespace/name`. */
    blockingBudgets: string[];
  };
}

export interface PortableKubeconfig {
  name: string;
  /** The file's path. */
  kubeconfig: string;
  context: string;
  /** When its token stops working. */
  expiresAt: string;
}

export interface ClusterList {
  clusters: ClusterSummary[];
  /** Zones that did not answer: clusters may be missing from the list. */
  unreachable: string[];
}

export interface VersionList {
  default: string;
  versions: string[];
  channels: Record<string, { default: string; versions: string[] }>;
}

/** A cloud resource that outlived its cluster. */
export interface Leftover {
  kind:
    | 'disk'
    | 'forwarding-rule'
    | 'target-pool'
    | 'firewall-rule'
    | 'network-endpoint-group'
    | 'subnet'
    | 'filestore-instance'
    | 'volume';
  name: string;
  location: string;
  /** Why it was deleted, or why it was spared. */
  reason: string;
  /** A disk whose volume's policy is unknown. `gc --disks --unverified` deletes it. */
  unverified?: true;
}

export interface Leftovers {
  deleted: Leftover[];
  spared: Leftover[];
}

export interface DestroyResult {
  name: string;
  status: 'deleted' | 'deleting' | 'absent';
  leftovers?: Leftovers;
  /** For a group: each member's result. */
  clusters?: Record<string, DestroyResult>;
}

/** How GKE applies a change to something that exists. */
export type ChangeClass = 'in-place' | 'recreates-nodes' | 'new-pool';

export interface Change {
  /** The config key, such as `pools.scylla.machineType`. */
  setting: string;
  class: ChangeClass;
  from: unknown;
  to: unknown;
}

export interface PlannedStep {
  description: string;
  command: string[];
  changes?: Change[];
}

export interface PlanReport {
  steps: PlannedStep[];
}

export interface NodeReplacement {
  /** The cluster's. */
  name: string;
  pool: string;
  zone: string;
  oldNode: string;
  /** Null only without waiting, if Compute Engine has not named the new machine yet. */
  newNode: string | null;
}

export interface InstanceGroupInfo {
  name: string;
  zone: string;
  targetSize: number | null;
}
