// A resolved config: merged, checked and normalised. It holds only what the user set, since a live
// cluster is held to nothing else, and it is valid input again.

export type Channel = 'rapid' | 'regular' | 'stable' | 'extended' | 'none';
export type Endpoint = 'public' | 'internal' | 'dns';
export type WaitFor = 'none' | 'api' | 'nodes' | 'pods';
export type Autoscaling = { min: number; max: number } | { totalMin: number; totalMax: number };

/** Settings that gketest hands on in another program's own form. */
export type Settings = { [key: string]: unknown };

export interface LocalSsds {
  count: number;
  mode: 'block' | 'ephemeral' | 'scsi';
}

export interface Accelerator {
  type: string;
  count: number;
  driverVersion?: 'default' | 'latest' | 'disabled';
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
  /** Always holds `default-pool`. */
  pools: Record<string, PoolConfig>;
  addons?: Record<string, Addon>;
}
