// The parts of GKE's replies that gketest reads. GKE leaves out zeros, false and empty lists.
import * as z from 'zod';

const text = z.string().optional();
const flag = z.boolean().optional();
/** 64-bit numbers arrive as strings. */
const count = z.coerce.number().optional();
const textMap = z.record(z.string(), z.string()).optional();
const settings = z.record(z.string(), z.unknown()).optional();
const toggle = z.object({ enabled: flag }).optional();
const ssds = z.object({ localSsdCount: count }).optional();

const nodeConfig = z.object({
  machineType: text,
  imageType: text,
  diskType: text,
  diskSizeGb: count,
  serviceAccount: text,
  oauthScopes: z.array(z.string()).optional(),
  tags: z.array(z.string()).optional(),
  spot: flag,
  localSsdCount: count,
  localNvmeSsdBlockConfig: ssds,
  ephemeralStorageLocalSsdConfig: ssds,
  labels: textMap,
  metadata: textMap,
  taints: z.array(z.object({ key: z.string(), value: text, effect: z.string() })).optional(),
  gcfsConfig: toggle,
  containerdConfig: settings,
  kubeletConfig: settings,
  linuxNodeConfig: settings,
  accelerators: z
    .array(
      z.object({
        acceleratorType: z.string(),
        acceleratorCount: count,
        gpuDriverInstallationConfig: z.object({ gpuDriverVersion: text }).optional(),
      }),
    )
    .optional(),
});

const conditions = z.array(z.object({ message: text })).optional();

const poolReply = z.object({
  name: z.string(),
  status: z.string().default('STATUS_UNSPECIFIED'),
  statusMessage: text,
  conditions,
  version: z.string().default(''),
  locations: z.array(z.string()).default([]),
  instanceGroupUrls: z.array(z.string()).default([]),
  config: nodeConfig.default({}),
  autoscaling: z
    .object({
      enabled: flag,
      autoprovisioned: flag,
      minNodeCount: count,
      maxNodeCount: count,
      totalMinNodeCount: count,
      totalMaxNodeCount: count,
    })
    .optional(),
  management: z.object({ autoUpgrade: flag, autoRepair: flag }).optional(),
  upgradeSettings: z.object({ maxSurge: count, maxUnavailable: count }).optional(),
});

export const clusterReply = z.object({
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
  releaseChannel: z.object({ channel: text }).optional(),
  network: text,
  subnetwork: text,
  clusterIpv4Cidr: text,
  servicesIpv4Cidr: text,
  ipAllocationPolicy: z
    .object({ clusterIpv4CidrBlock: text, servicesIpv4CidrBlock: text, nodeIpv4CidrBlock: text })
    .optional(),
  endpoint: text,
  masterAuth: z.object({ clusterCaCertificate: text }).optional(),
  privateClusterConfig: z.object({ privateEndpoint: text }).optional(),
  controlPlaneEndpointsConfig: z
    .object({
      dnsEndpointConfig: z
        .object({ endpoint: text, allowExternalTraffic: flag, enableK8sTokensViaDns: flag })
        .optional(),
      ipEndpointsConfig: z.object({ enabled: flag, privateEndpoint: text }).optional(),
    })
    .optional(),
  autoscaling: z
    .object({
      enableNodeAutoprovisioning: flag,
      resourceLimits: z.array(z.object({ resourceType: z.string(), maximum: count })).optional(),
    })
    .optional(),
  nodePoolDefaults: z
    .object({ nodeConfigDefaults: z.object({ gcfsConfig: toggle, containerdConfig: settings }).optional() })
    .optional(),
  maintenancePolicy: z
    .object({
      window: z
        .object({ maintenanceExclusions: z.record(z.string(), z.object({ endTime: text })).optional() })
        .optional(),
    })
    .optional(),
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
