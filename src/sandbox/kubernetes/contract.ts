// The line between the emulated cloud, which owns machines and disks, and the Kubernetes side,
// which owns control planes and what runs in them.

export interface Taint {
  key: string;
  value: string;
  effect: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
}

/** What every machine of a pool has in common in one zone. */
export interface NodeTemplate {
  /** All of them: the user's, GKE's and the topology labels, but not the host name. */
  labels: Record<string, string>;
  taints: Taint[];
  cpus: number;
  memoryGb: number;
  gpus: number;
  /** Without the `v`: `1.33.5-gke.1200`. */
  version: string;
  osImage: string;
}

export interface Machine extends NodeTemplate {
  name: string;
  /** `gce://PROJECT/ZONE/NAME`. */
  providerId: string;
  /** How long after it registers the node turns Ready. */
  readyAfterMs: number;
}

/** What controllers in a cluster ask of the cloud. */
export interface Cloud {
  /** Returns the CSI volume handle: `projects/P/zones/Z/disks/N` or `projects/P/regions/R/disks/N`. */
  createDisk(disk: {
    name: string;
    zone: string | undefined;
    regional: boolean;
    sizeGb: number;
    labels: Record<string, string>;
    description: string;
  }): string;
  deleteDisk(handle: string): void;
  /** The machines that a disk is attached to now. */
  setDiskUsers(handle: string, machines: string[]): void;
  /** Returns the load balancer's address, a loopback one. */
  createLoadBalancer(service: { uid: string; namespace: string; name: string }): string;
  deleteLoadBalancer(serviceUid: string): void;
  /** Makes a network endpoint group of this name in each of the cluster's zones, and returns those. */
  createEndpointGroups(name: string, description: string): string[];
  deleteEndpointGroups(name: string): void;
  /** Returns the CSI volume handle: `modeInstance/ZONE/NAME/SHARE`. */
  createFilestore(name: string): string;
  deleteFilestore(handle: string): void;
}

/** One request that an API server received from a user, as opposed to a controller. */
export interface ApiRequest {
  /** Epoch milliseconds. */
  at: number;
  verb: string;
  uri: string;
  user: string;
  userAgent: string;
  status: number;
}

export interface ControlPlane {
  /** `127.0.0.1:PORT`; stays the same across restarts. */
  readonly endpoint: string;
  /** Another `127.0.0.1:PORT`, which checks callers before it passes them on. */
  readonly dnsEndpoint: string;
  /** Base64 PEM. */
  readonly caCertificate: string;
  addMachines(machines: Machine[]): Promise<void>;
  /** Changes labels and taints in place. The Nodes keep their pods, and whatever else was put on them. */
  updateMachines(machines: Machine[]): Promise<void>;
  /** Cordons and evicts, respecting disruption budgets until `timeoutMs` has passed. */
  drain(name: string, options: { timeoutMs: number; signal?: AbortSignal }): Promise<void>;
  /** Removes the Node and its pods. With `keepNode`, the Node stays behind NotReady, as for a machine deleted directly. */
  removeMachine(name: string, options?: { keepNode?: boolean }): Promise<void>;
  /** How many more nodes like `template` the pods that cannot be scheduled need. */
  nodesWanted(template: NodeTemplate): number;
  /** Takes the API away. Changes to machines in the meantime are applied when it is back. */
  goDown(): Promise<void>;
  /** Brings the API back with its data, or restarts it, serving `version` if one is given. */
  comeUp(version?: string): Promise<void>;
  installGatewayApi(): Promise<void>;
  requests(): Promise<ApiRequest[]>;
  /** Ends its processes and erases its data. */
  stop(): Promise<void>;
}

export interface KubernetesHostOptions {
  /** For data, keys and logs. */
  folder: string;
  /** Gets the certificates of DNS endpoints, which on GKE are publicly trusted. */
  trustFolder?: string;
  programs: Record<'etcd' | 'kube-apiserver' | 'kube-controller-manager' | 'kube-scheduler', string>;
  /** Whose bearer token this is, if it is still good. `admin` stands for IAM's grant of everything. */
  authenticate(token: string): { user: string; admin: boolean; mayBindRoles: boolean } | undefined;
}

export interface AutopilotPolicy {
  allowNetAdmin?: boolean | undefined;
}

export interface DnsAccess {
  allowExternalTraffic?: boolean | undefined;
  enableK8sTokensViaDns?: boolean | undefined;
}

export interface PlaneRequest {
  id: string;
  /** In GKE's form. 1.31 and later are served. */
  version: string;
  cloud: Cloud;
  autopilot?: AutopilotPolicy | undefined;
  /** Asked at each request, since it can change. */
  dnsAccess?: () => DnsAccess;
}

/** Starts nothing until the first control plane is asked for. */
export interface KubernetesHost {
  /** Resolves once pods can be created. */
  start(cluster: PlaneRequest): Promise<ControlPlane>;
  stop(): Promise<void>;
}
