// The parts of GKE's messages that the sandbox acts on. Other fields pass through.
import * as z from 'zod';

const strings = z.record(z.string(), z.string());
// JSON for protocol buffers allows a number to be a string.
const count = z.coerce.number().int().min(0);
const toggle = z.looseObject({ enabled: z.boolean().optional() });
const anyObject = z.looseObject({});

function message<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.looseObject(shape).partial();
}

const taints = z.array(
  z.object({
    key: z.string(),
    value: z.string().optional(),
    effect: z.enum(['NO_SCHEDULE', 'PREFER_NO_SCHEDULE', 'NO_EXECUTE']),
  }),
);

const networkTags = message({ tags: z.array(z.string()) });
const poolNetwork = message({ enablePrivateNodes: z.boolean() });
const localSsds = message({ localSsdCount: count });

/** What both a new pool and a pool update may set, under the same names. */
const nodeShape = {
  machineType: z.string(),
  imageType: z.string(),
  diskType: z.string(),
  diskSizeGb: count,
  gcfsConfig: toggle,
  containerdConfig: anyObject,
  kubeletConfig: anyObject,
  linuxNodeConfig: anyObject,
  workloadMetadataConfig: message({ mode: z.string() }),
  accelerators: z.array(
    z.looseObject({
      acceleratorType: z.string(),
      acceleratorCount: z.coerce.string(),
      gpuSharingConfig: message({
        gpuSharingStrategy: z.string(),
        maxSharedClientsPerGpu: z.coerce.string(),
      }).optional(),
    }),
  ),
};

const nodeConfig = message({
  ...nodeShape,
  labels: strings,
  resourceLabels: strings,
  metadata: strings,
  taints,
  tags: z.array(z.string()),
  oauthScopes: z.array(z.string()),
  serviceAccount: z.string(),
  spot: z.boolean(),
  preemptible: z.boolean(),
  localSsdCount: count,
  localNvmeSsdBlockConfig: localSsds,
  ephemeralStorageLocalSsdConfig: localSsds,
});

const poolAutoscaling = message({
  enabled: z.boolean(),
  autoprovisioned: z.boolean(),
  minNodeCount: count,
  maxNodeCount: count,
  totalMinNodeCount: count,
  totalMaxNodeCount: count,
  locationPolicy: z.string(),
});

const management = message({ autoUpgrade: z.boolean(), autoRepair: z.boolean() });
const upgradeSettings = message({ maxSurge: count, maxUnavailable: count, strategy: z.string() });
const maxPods = message({ maxPodsPerNode: z.coerce.string() });

const nodePool = message({
  name: z.string(),
  version: z.string(),
  initialNodeCount: count,
  locations: z.array(z.string()),
  config: nodeConfig,
  autoscaling: poolAutoscaling,
  management,
  upgradeSettings,
  maxPodsConstraint: maxPods,
  networkConfig: poolNetwork,
});

const clusterAutoscaling = message({
  enableNodeAutoprovisioning: z.boolean(),
  resourceLimits: z.array(
    message({ resourceType: z.string(), minimum: z.coerce.string(), maximum: z.coerce.string() }),
  ),
  autoprovisioningNodePoolDefaults: message({
    imageType: z.string(),
    serviceAccount: z.string(),
    oauthScopes: z.array(z.string()),
  }),
});

const maintenancePolicy = message({
  resourceVersion: z.string(),
  window: message({
    maintenanceExclusions: z.record(
      z.string(),
      message({
        startTime: z.string(),
        endTime: z.string(),
        maintenanceExclusionOptions: message({ scope: z.string() }),
      }),
    ),
  }),
});

const releaseChannel = message({
  channel: z.enum(['UNSPECIFIED', 'RAPID', 'REGULAR', 'STABLE', 'EXTENDED']),
});

const authorizedNetworks = message({
  enabled: z.boolean(),
  cidrBlocks: z.array(message({ cidrBlock: z.string() })),
});
const addons = z.record(z.string(), message({ enabled: z.boolean(), disabled: z.boolean() }));
const telemetry = message({ componentConfig: message({ enableComponents: z.array(z.string()) }) });
const workloadIdentity = message({ workloadPool: z.string() });
const gatewayApi = message({ channel: z.string() });

const endpoints = message({
  dnsEndpointConfig: message({ allowExternalTraffic: z.boolean(), enableK8sTokensViaDns: z.boolean() }),
  ipEndpointsConfig: message({
    enabled: z.boolean(),
    enablePublicEndpoint: z.boolean(),
    authorizedNetworksConfig: authorizedNetworks,
  }),
});

export const clusterSchema = message({
  name: z.string(),
  initialClusterVersion: z.string(),
  initialNodeCount: count,
  nodeConfig,
  nodePools: z.array(nodePool),
  locations: z.array(z.string()),
  releaseChannel,
  resourceLabels: strings,
  network: z.string(),
  subnetwork: z.string(),
  networkConfig: message({
    defaultEnablePrivateNodes: z.boolean(),
    datapathProvider: z.string(),
    gatewayApiConfig: gatewayApi,
  }),
  clusterIpv4Cidr: z.string(),
  ipAllocationPolicy: message({
    useIpAliases: z.boolean(),
    stackType: z.string(),
    createSubnetwork: z.boolean(),
    subnetworkName: z.string(),
    clusterIpv4CidrBlock: z.string(),
    servicesIpv4CidrBlock: z.string(),
    nodeIpv4CidrBlock: z.string(),
  }),
  defaultMaxPodsConstraint: maxPods,
  nodePoolDefaults: message({
    nodeConfigDefaults: message({ gcfsConfig: toggle, containerdConfig: anyObject }),
  }),
  autoscaling: clusterAutoscaling,
  maintenancePolicy,
  controlPlaneEndpointsConfig: endpoints,
  privateClusterConfig: message({ enablePrivateNodes: z.boolean(), enablePrivateEndpoint: z.boolean() }),
  masterAuthorizedNetworksConfig: authorizedNetworks,
  autopilot: message({ enabled: z.boolean(), workloadPolicyConfig: message({ allowNetAdmin: z.boolean() }) }),
  nodePoolAutoConfig: message({ networkTags }),
  addonsConfig: addons,
  loggingConfig: telemetry,
  monitoringConfig: telemetry,
  workloadIdentityConfig: workloadIdentity,
  networkPolicy: toggle,
  masterAuth: message({ username: z.string() }),
});

const clusterUpdateSchema = message({
  desiredMasterVersion: z.string(),
  desiredNodePoolId: z.string(),
  desiredNodeVersion: z.string(),
  desiredImageType: z.string(),
  desiredNodePoolAutoscaling: poolAutoscaling,
  desiredGcfsConfig: toggle,
  desiredContainerdConfig: anyObject,
  desiredClusterAutoscaling: clusterAutoscaling,
  desiredReleaseChannel: releaseChannel,
  desiredLocations: z.array(z.string()),
  desiredControlPlaneEndpointsConfig: endpoints,
  desiredMasterAuthorizedNetworksConfig: authorizedNetworks,
  desiredDefaultEnablePrivateNodes: z.boolean(),
  desiredDatapathProvider: z.string(),
  desiredGatewayApiConfig: gatewayApi,
  desiredStackType: z.string(),
  desiredWorkloadIdentityConfig: workloadIdentity,
  desiredAddonsConfig: addons,
  desiredLoggingConfig: telemetry,
  desiredMonitoringConfig: telemetry,
  desiredNodePoolAutoConfigNetworkTags: networkTags,
});

export const poolUpdateSchema = message({
  ...nodeShape,
  nodeVersion: z.string(),
  locations: z.array(z.string()),
  upgradeSettings,
  labels: message({ labels: strings }),
  resourceLabels: message({ labels: strings }),
  taints: message({ taints }),
  tags: networkTags,
  nodeNetworkConfig: poolNetwork,
  bootDisk: message({ diskType: z.string(), sizeGb: count }),
});

export const requests = {
  createCluster: z.object({ cluster: clusterSchema }),
  updateCluster: z.object({ update: clusterUpdateSchema }),
  setLabels: z.object({ resourceLabels: strings.default({}), labelFingerprint: z.string().optional() }),
  setMaintenance: z.object({ maintenancePolicy: maintenancePolicy.default({}) }),
  createPool: z.object({ nodePool }),
  setSize: z.object({ nodeCount: count.default(0) }),
  setAutoscaling: z.object({ autoscaling: poolAutoscaling.default({}) }),
  setManagement: z.object({ management: management.default({}) }),
};

export type ClusterSpec = z.infer<typeof clusterSchema>;
export type ClusterUpdate = z.infer<typeof clusterUpdateSchema>;
export type PoolSpec = z.infer<typeof nodePool>;
export type PoolUpdate = z.infer<typeof poolUpdateSchema>;
export type NodeConfig = z.infer<typeof nodeConfig>;
export type PoolAutoscaling = z.infer<typeof poolAutoscaling>;
