// A resolved config: merged, checked and normalised. It holds only what the user set, since a live
// cluster is held to nothing else, and it is valid input again.

export type Channel = 'rapid' | 'regular' | 'stable' | 'extended' | 'none';
export type Endpoint = 'public' | 'internal' | 'dns';
export type WaitFor = 'none' | 'api' | 'nodes' | 'pods';
export type Autoscaling = { min: number; max: number } | { totalMin: number; totalMax: number };

/** Settings that gketest hands on in another program's own form. */
export type Settings = { [key: string]: unknown };

export interface LocalSsds {
  /** Absent for a machine type that comes with a fixed number. */
  count?: number;
  mode: 'block' | 'ephemeral' | 'scsi';
}

export interface Accelerator {
  type: string;
  count: number;
  driverVersion?: 'default' | 'latest' | 'disabled';
  /** Lets up to `maxClients` containers use each GPU. */
  sharing?: { strategy: 'time-sharing' | 'mps'; maxClients: number };
  /** Splits each GPU, as in `1g.5gb`. */
  partitionSize?: string;
}

export interface Stock {
  name: string;
  size: number;
  /** A duration. */
  maxAge: string;
}

export interface FirewallRule {
  /** Each is as gcloud's `--allow` takes it: `tcp:443`, `udp:7000-8000`, `icmp`. `all` stands alone. */
  allow: string[];
  /** Each is an IPv4 CIDR, or `clusters`: the node tags and pod ranges of this config's clusters. */
  from: string[];
}

export interface RateLimit {
  callsPerSecond: number;
  queueSize: number;
  stableProbes: number;
}

export interface PoolConfig {
  /** Per zone. With autoscaling, only the size at creation. */
  nodes?: number;
  nodeLocations?: string[];
  machineType?: string;
  /** Lower case. */
  imageType?: string;
  diskType?: string;
  diskSizeGb?: number;
  localSsds?: LocalSsds;
  spot?: boolean;
  /** Each is `key=value:Effect`; the value may be empty. */
  taints?: string[];
  labels?: Record<string, string>;
  /** Values from files have been read. */
  metadata?: Record<string, string>;
  /** Each is `--flag` or `--flag=value`. */
  gcloudFlags?: string[];
  autoscaling?: Autoscaling | false;
  imageStreaming?: boolean;
  /** In the form of gcloud's containerd file. */
  containerd?: Settings;
  /** In the form of gcloud's system config file. */
  systemConfig?: Settings;
  accelerator?: Accelerator;
  /** The absolute path of a script or a folder. */
  bootstrap?: string;
  allowedPods?: (string | Record<string, string>)[];
  surge?: number | 'all';
  /** Network tags, beside the cluster's. */
  tags?: string[];
  /** OAuth scopes or gcloud's aliases for them, beside the cluster's. */
  scopes?: string[];
  serviceAccount?: string;
  /** `1.33`, `1.33.5` or `1.33.5-gke.1200`. */
  version?: string;
}

interface AddonBase {
  namespace?: string;
  after?: string[];
  /** False goes on once it is applied, ready or not. */
  wait?: boolean;
  /** A duration. */
  timeout?: string;
}

export interface ManifestAddon extends AddonBase {
  /** The absolute path of a file, a folder or a kustomization, or an `https://` URL. */
  manifest: string;
}

export interface ChartAddon extends AddonBase {
  /** A chart's name in `repo`, an `oci://` reference, or an absolute path. */
  chart: string;
  repo?: string;
  version?: string;
  values?: Settings;
  /** Absolute paths. Later ones win, and `values` wins over all. */
  valuesFiles?: string[];
}

export interface KubectlAddon extends AddonBase {
  kubectl: string[];
}

export type Addon = ManifestAddon | ChartAddon | KubectlAddon;

export interface Config {
  name?: string;
  project?: string;
  /** A list is tried in order on a stockout. */
  location?: string | string[];
  /** A duration: how long to try one location of a list before moving to the next. */
  attemptTimeout?: string;
  /** A duration, or `none`: how long to keep going round the locations after a stockout or a quota. */
  waitForCapacity?: string;
  autopilot?: boolean;
  nodeLocations?: string[];
  /** `1.33`, `1.33.5`, `1.33.5-gke.1200`, `latest`, `default` or `oldest`. */
  version?: string;
  channel?: Channel;
  holdVersions?: boolean;
  network?: string;
  subnetwork?: string;
  /** Each is a size (`/21`) or a CIDR. */
  ipRanges?: { nodes?: string; pods?: string; services?: string };
  endpoint?: Endpoint;
  serviceAccount?: string;
  /** A duration, or `never`. */
  ttl?: string;
  labels?: Record<string, string>;
  metadata?: Record<string, string>;
  gcloudFlags?: string[];
  gcloudTrack?: 'ga' | 'beta';
  waitFor?: WaitFor;
  rateLimit?: Partial<RateLimit>;
  imageStreaming?: boolean;
  containerd?: Settings;
  autoProvisioning?: { maxCpu: number; maxMemoryGb: number } | false;
  workloadIdentity?: boolean;
  privateNodes?: boolean;
  /** CIDRs. `false` lets every address in. */
  authorizedNetworks?: string[] | false;
  dataplaneV2?: boolean;
  gatewayApi?: boolean;
  /** `internal` and `external` say what IPv6 addresses a subnet that is made for the cluster gets. */
  dualStack?: boolean | 'internal' | 'external';
  /** By gcloud's names, such as `NodeLocalDNS`. */
  gkeAddons?: Record<string, boolean>;
  telemetry?: boolean;
  tags?: string[];
  scopes?: string[];
  /** Always holds `default-pool`, which is empty on Autopilot. */
  pools: Record<string, PoolConfig>;
  addons?: Record<string, Addon>;
  firewall?: Record<string, FirewallRule>;
  stock?: Stock;
  /** The members of a group, each with the keys in which it differs from the rest of the config. */
  clusters?: Record<string, Member>;
}

export interface Member
  extends Omit<
    Config,
    'name' | 'project' | 'gcloudTrack' | 'stock' | 'clusters' | 'pools' | 'addons' | 'firewall'
  > {
  pools?: Record<string, PoolConfig | false>;
  addons?: Record<string, Addon | false>;
  firewall?: Record<string, FirewallRule | false>;
}
