import type { ComputeOperation, Disk, Filestore, LoadBalancer, Resource } from './compute/model.js';
import type { ArmedFault } from './faults/armed.js';
import type { Cluster, Operation } from './gke/model.js';
import type { KubernetesHost } from './kubernetes/contract.js';
import type { ReceivedRequest } from './server/route.js';
import { DEFAULT_SETTINGS, type Settings } from './settings.js';

/** Everything that the emulated cloud knows. It lives and dies with the daemon. */
export interface World {
  readonly folder: string;
  readonly secret: string;
  readonly host: Promise<KubernetesHost>;
  url: string;
  settings: Settings;
  /** Epoch milliseconds. */
  lastUsed: number;
  faults: ArmedFault[];
  readonly tokens: Map<string, { account: string; expiresAt: number }>;
  readonly requests: ReceivedRequest[];
  /** Project ids by project number. */
  readonly projects: Map<string, string>;
  /** By `clusterPath`. */
  readonly clusters: Map<string, Cluster>;
  readonly operations: Map<string, Operation>;
  /** By `diskPath`. Boot disks are not here: they follow from the machines. */
  readonly disks: Map<string, Disk>;
  /** By their Service's UID. */
  readonly loadBalancers: Map<string, LoadBalancer>;
  /** By path: users' firewall rules and routers, network endpoint groups, and subnets that clusters left. */
  readonly network: Map<string, Resource>;
  /** By their volume's handle. */
  readonly filestores: Map<string, Filestore>;
  readonly computeOperations: Map<string, ComputeOperation>;
}

export function createWorld(given: Pick<World, 'folder' | 'secret' | 'host'>): World {
  return {
    ...given,
    url: '',
    settings: DEFAULT_SETTINGS,
    lastUsed: Date.now(),
    faults: [],
    tokens: new Map(),
    requests: [],
    projects: new Map(),
    clusters: new Map(),
    operations: new Map(),
    disks: new Map(),
    loadBalancers: new Map(),
    network: new Map(),
    filestores: new Map(),
    computeOperations: new Map(),
  };
}
