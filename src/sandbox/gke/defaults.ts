// What GKE adds that nobody asked for.
import { bundledLocalSsds, takesOnlyHyperdisk } from './hardware.js';
import type { ClusterSpec, NodeConfig, PoolAutoscaling } from './schemas.js';

const OAUTH_SCOPES = [
  'devstorage.read_only',
  'logging.write',
  'monitoring',
  'service.management.readonly',
  'servicecontrol',
  'trace.append',
].map((scope) => `https://www.googleapis.com/auth/${scope}`);

export const MANAGED = { autoUpgrade: true, autoRepair: true };

/** A machine's own local SSDs are ephemeral storage, unless they are asked for as block devices. */
function withBundledSsds(machineType: string, config: NodeConfig): NodeConfig {
  const bundled = bundledLocalSsds(machineType);
  const way = config.localNvmeSsdBlockConfig ? 'localNvmeSsdBlockConfig' : 'ephemeralStorageLocalSsdConfig';
  return bundled ? { [way]: { ...config[way], localSsdCount: config[way]?.localSsdCount || bundled } } : {};
}

export function completeNodeConfig(config: NodeConfig): NodeConfig {
  const machineType = config.machineType || 'e2-medium';
  const diskType =
    config.diskType || (takesOnlyHyperdisk(machineType) ? 'hyperdisk-balanced' : 'pd-balanced');
  const diskSizeGb = config.diskSizeGb || 100;
  const model = config.spot ? 'spot' : config.preemptible ? 'preemptible' : 'on-demand';
  return {
    oauthScopes: OAUTH_SCOPES,
    serviceAccount: 'default',
    shieldedInstanceConfig: { enableIntegrityMonitoring: true },
    effectiveCgroupMode: 'EFFECTIVE_CGROUP_MODE_V2',
    windowsNodeConfig: {},
    ...config,
    ...withBundledSsds(machineType, config),
    machineType,
    imageType: (config.imageType || 'COS_CONTAINERD').toUpperCase(),
    diskType,
    diskSizeGb,
    bootDisk: { diskType, sizeGb: String(diskSizeGb) },
    kubeletConfig: {
      insecureKubeletReadonlyPortEnabled: false,
      maxParallelImagePulls: 2,
      ...config.kubeletConfig,
    },
    metadata: { 'disable-legacy-endpoints': 'true', ...config.metadata },
    resourceLabels: { ...config.resourceLabels, 'goog-gke-node-pool-provisioning-model': model },
  };
}

/** Turning autoscaling off forgets the limits. */
export function completePoolAutoscaling(autoscaling: PoolAutoscaling): PoolAutoscaling {
  return autoscaling.enabled ? { locationPolicy: 'BALANCED', ...autoscaling } : {};
}

export function completeClusterAutoscaling(
  autoscaling: ClusterSpec['autoscaling'],
): ClusterSpec['autoscaling'] {
  const defaults = autoscaling?.autoprovisioningNodePoolDefaults;
  return {
    autoscalingProfile: 'BALANCED',
    ...autoscaling,
    autoprovisioningNodePoolDefaults: {
      management: MANAGED,
      oauthScopes: OAUTH_SCOPES,
      serviceAccount: 'default',
      ...defaults,
      imageType: (defaults?.imageType || 'COS_CONTAINERD').toUpperCase(),
    },
  };
}
