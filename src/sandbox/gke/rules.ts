import { invalid, unimplemented } from '../server/api-error.js';
import type { World } from '../world.js';
import { checkHardware } from './hardware.js';
import type { ClusterSpec, NodeConfig, PoolAutoscaling, PoolSpec } from './schemas.js';
import { type Channel, compareVersions, IMAGE_TYPES } from './versions.js';
import { asksForSomething } from './wire.js';

const NAME = /^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/;
const TAG = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
const LABEL_TEXT = /^[\p{Ll}\p{Lo}\p{N}_-]*$/u;
const DISK_TYPES = /^(pd-(standard|balanced|ssd|extreme)|hyperdisk-[a-z-]+)$/;
const RESERVED_METADATA = `cluster-location cluster-name cluster-uid configure-sh containerd-configure-sh
  enable-os-login gci-ensure-gke-docker gci-metrics-enabled gci-update-strategy instance-template kube-env
  startup-script user-data disable-address-manager windows-startup-script-ps1 common-psm1 k8s-node-setup-psm1
  install-ssh-psm1 user-profile-psm1`.split(/\s+/);

export function checkName(field: 'cluster.name' | 'node_pool.name', name: string): void {
  if (field === 'cluster.name' && name.length > 40)
    throw invalid('Cluster.name must be less than 40 characters.');
  if (!NAME.test(name)) {
    throw invalid(
      `Invalid value for field "${field}": "${name}". Must be a match of regex '${NAME.source}'.`,
    );
  }
}

export function checkResourceLabels(labels: Record<string, string> = {}): void {
  if (Object.keys(labels).length > 64) throw invalid('Resource_labels must have at most 64 entries.');
  for (const [key, value] of Object.entries(labels)) {
    if (!LABEL_TEXT.test(key) || !/^\p{L}/u.test(key) || Buffer.byteLength(key) > 63) {
      throw invalid(`Invalid field 'resource_labels.key': "${key}".`);
    }
    if (Buffer.byteLength(value) > 63) throw invalid('Resource_labels.value must be less than 63 bytes.');
    if (!LABEL_TEXT.test(value)) throw invalid(`Invalid field 'resource_labels.value': "${value}".`);
  }
}

function checkMetadata(metadata: Record<string, string> = {}): void {
  let total = 0;
  for (const [key, value] of Object.entries(metadata)) {
    if (!/^[\w-]{1,127}$/.test(key)) throw invalid(`Invalid metadata key "${key}".`);
    if (RESERVED_METADATA.includes(key)) throw invalid(`Metadata key "${key}" is reserved by GKE.`);
    if (Buffer.byteLength(value) > 32 * 1024)
      throw invalid(`Metadata value of "${key}" is larger than 32 KB.`);
    total += key.length + Buffer.byteLength(value);
  }
  if (total >= 512 * 1024) throw invalid('Total metadata size must be less than 512 KB.');
}

export function checkContainerd({ containerdConfig = {}, imageType }: NodeConfig, version: string): void {
  const firstVersions = {
    registryHosts: '1.34.1-gke.2980000',
    writableCgroups: '1.34.1-gke.2541000',
    privateRegistryAccessConfig: imageType?.startsWith('UBUNTU') ? '1.33' : '1.27.3-gke.1700',
  };
  for (const [key, first] of Object.entries(firstVersions)) {
    if (asksForSomething(containerdConfig[key]) && compareVersions(version, first) < 0) {
      throw invalid(
        `Containerd config ${key} requires node version ${first} or later, but got "${version}".`,
      );
    }
  }
}

export function checkTags(tags: string[] = []): void {
  if (tags.length > 64) throw invalid('A node can have at most 64 network tags.');
  const bad = tags.find((tag) => !TAG.test(tag));
  if (bad !== undefined)
    throw invalid(`Invalid value for field "tags": "${bad}". Must be a match of regex '${TAG.source}'.`);
}

function checkIdentity(config: NodeConfig, cluster: ClusterSpec): void {
  const { serviceAccount = '', oauthScopes = [], workloadMetadataConfig } = config;
  if (!/^(default|[^@\s]+@[^@\s]+)$/.test(serviceAccount))
    throw invalid(`Service account "${serviceAccount}" does not exist.`);
  const bad = oauthScopes.find((scope) => !scope.startsWith('https://'));
  if (bad !== undefined) throw invalid(`One or more of the service account scopes are invalid: '${bad}'.`);
  if (workloadMetadataConfig?.mode === 'GKE_METADATA' && !cluster.workloadIdentityConfig?.workloadPool) {
    throw invalid('Workload metadata mode GKE_METADATA requires Workload Identity on the cluster.');
  }
}

export function checkNodeConfig(config: NodeConfig, version: string, cluster: ClusterSpec): void {
  const { imageType = '', diskType = '', diskSizeGb = 0 } = config;
  checkHardware(config);
  checkContainerd(config, version);
  if (imageType.startsWith('WINDOWS')) throw unimplemented('Windows nodes');
  if (!IMAGE_TYPES.includes(imageType)) {
    throw invalid(`Image type "${imageType}" is not supported. Use one of ${IMAGE_TYPES.join(', ')}.`);
  }
  if (!DISK_TYPES.test(diskType)) throw invalid(`Invalid disk type "${diskType}".`);
  if (diskSizeGb < 10) throw invalid('Disk size must be at least 10 GB.');
  checkIdentity(config, cluster);
  checkTags(config.tags);
  checkMetadata(config.metadata);
  checkResourceLabels(config.resourceLabels);
}

export function checkAutoscaling(autoscaling: PoolAutoscaling = {}): void {
  if (!autoscaling.enabled) return;
  const { minNodeCount = 0, maxNodeCount = 0, totalMinNodeCount = 0, totalMaxNodeCount = 0 } = autoscaling;
  if (minNodeCount + maxNodeCount > 0 && totalMinNodeCount + totalMaxNodeCount > 0) {
    throw invalid('Node_pool_autoscaling cannot have both per-zone and total node counts.');
  }
  if (maxNodeCount + totalMaxNodeCount < Math.max(1, minNodeCount + totalMinNodeCount)) {
    throw invalid('Node_pool_autoscaling.max_node_count must be at least 1 and at least min_node_count.');
  }
}

export function checkChannel({ settings }: World, channel: Channel | undefined): void {
  if (!channel && settings.newProject)
    throw invalid('Clusters of new customers must be enrolled in a release channel.');
}

export function checkManagement(channel: Channel | undefined, management: PoolSpec['management']): void {
  if (!channel) return;
  if (!management?.autoUpgrade)
    throw invalid(`Auto_upgrade cannot be false when release_channel ${channel} is set.`);
  if (!management.autoRepair)
    throw invalid(`Auto_repair cannot be false when release_channel ${channel} is set.`);
}

export function checkUpgradeSettings(settings: PoolSpec['upgradeSettings'] = {}): void {
  const { maxSurge = 0, maxUnavailable = 0, strategy = 'SURGE' } = settings;
  if (strategy !== 'SURGE') throw unimplemented(`the ${strategy} upgrade strategy`);
  if (maxSurge + maxUnavailable === 0) throw invalid('Max_surge and max_unavailable cannot both be 0.');
}

export function checkPoolSize(nodes: number): void {
  if (nodes > 1000) throw invalid('A node pool can have at most 1000 nodes in each zone.');
}

export function checkAutoProvisioning(autoscaling: ClusterSpec['autoscaling']): void {
  if (!autoscaling?.enableNodeAutoprovisioning) return;
  const limited = (autoscaling.resourceLimits ?? []).filter(({ maximum }) => Number(maximum) > 0);
  if (!['cpu', 'memory'].every((type) => limited.some(({ resourceType }) => resourceType === type))) {
    throw invalid(
      'Resource limits for cpu and memory must be specified when node autoprovisioning is enabled.',
    );
  }
}
