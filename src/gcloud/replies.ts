// The parts of GKE's replies that gketest reads. GKE leaves out zeros, false and empty lists.
import * as z from 'zod';

const text = z.string().optional();
const flag = z.boolean().optional();
/** 64-bit numbers arrive as strings. */
const count = z.coerce.number().optional();
/** Keeps the fields that it does not name, for the entries in config/settings to read. */
const object = z.looseObject as typeof z.object;
const toggle = object({ enabled: flag }).optional();

const nodeConfig = object({
  machineType: text,
  oauthScopes: z.array(z.string()).optional(),
  tags: z.array(z.string()).optional(),
  gcfsConfig: toggle,
});

const conditions = z.array(z.object({ message: text })).optional();

const poolReply = object({
  name: z.string(),
  status: z.string().default('STATUS_UNSPECIFIED'),
  statusMessage: text,
  conditions,
  version: z.string().default(''),
  locations: z.array(z.string()).default([]),
  instanceGroupUrls: z.array(z.string()).default([]),
  config: nodeConfig.default({}),
  autoscaling: object({ enabled: flag, autoprovisioned: flag }).optional(),
});

export const clusterReply = object({
  name: z.string(),
  id: text,
  location: z.string(),
  locations: z.array(z.string()).default([]),
  status: z.string().default('STATUS_UNSPECIFIED'),
  statusMessage: text,
  conditions,
  createTime: text,
  currentMasterVersion: z.string().default(''),
  resourceLabels: z.record(z.string(), z.string()).default({}),
  /** A Standard cluster has it too, empty. */
  autopilot: toggle,
  releaseChannel: object({ channel: text }).optional(),
  network: text,
  subnetwork: text,
  /** Its `network` is a whole path, which names the project. */
  networkConfig: object({ network: text }).optional(),
  clusterIpv4Cidr: text,
  servicesIpv4Cidr: text,
  ipAllocationPolicy: object({
    clusterIpv4CidrBlock: text,
    servicesIpv4CidrBlock: text,
    nodeIpv4CidrBlock: text,
    createSubnetwork: flag,
  }).optional(),
  endpoint: text,
  masterAuth: z.object({ clusterCaCertificate: text }).optional(),
  privateClusterConfig: object({ privateEndpoint: text }).optional(),
  controlPlaneEndpointsConfig: object({
    dnsEndpointConfig: object({
      endpoint: text,
      allowExternalTraffic: flag,
      enableK8sTokensViaDns: flag,
    }).optional(),
    ipEndpointsConfig: object({ enabled: flag, privateEndpoint: text }).optional(),
  }).optional(),
  nodePoolDefaults: object({ nodeConfigDefaults: object({ gcfsConfig: toggle }).optional() }).optional(),
  autoscaling: object({ enableNodeAutoprovisioning: flag }).optional(),
  nodePoolAutoConfig: object({
    networkTags: object({ tags: z.array(z.string()).optional() }).optional(),
  }).optional(),
  maintenancePolicy: object({
    window: object({
      maintenanceExclusions: z.record(z.string(), object({ endTime: text })).optional(),
    }).optional(),
  }).optional(),
  nodePools: z.array(poolReply).default([]),
});

export const operationReply = z.object({
  name: z.string(),
  operationType: z.string().default('TYPE_UNSPECIFIED'),
  status: z.string().default('STATUS_UNSPECIFIED'),
  targetLink: z.string().default(''),
  startTime: text,
  endTime: text,
  statusMessage: text,
  error: z.object({ message: text, code: count }).optional(),
  progress: z.object({ metrics: z.array(z.object({ name: text, intValue: count })).optional() }).optional(),
});

const versions = z.array(z.string()).default([]);

export const serverConfigReply = z.object({
  defaultClusterVersion: z.string().default(''),
  validMasterVersions: versions,
  channels: z
    .array(z.object({ channel: z.string(), defaultVersion: z.string().default(''), validVersions: versions }))
    .default([]),
});

export type Cluster = z.infer<typeof clusterReply>;
export type Pool = z.infer<typeof poolReply>;
export type Operation = z.infer<typeof operationReply>;
export type ServerConfig = z.infer<typeof serverConfigReply>;
