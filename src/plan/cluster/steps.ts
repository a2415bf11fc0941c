// The steps that make, change and delete the cluster itself.
import { DEFAULT_POOL } from '../../config/defaults.js';
import { effectivePool } from '../../config/pool.js';
import type { Channel, Config } from '../../config/types.js';
import { clusterCommand, type Flag, fileFlag, pairs, valueFlag } from '../invocation.js';
import { shown } from '../pool/differences.js';
import { initialSize, machineFlags } from '../pool/flags.js';
import { describeSize } from '../pool/steps.js';
import type { GkeStep, PlanContext } from '../step.js';

export interface NewCluster {
  /** Resolved; nothing leaves it to GKE. */
  version: string | undefined;
  labels: Record<string, string | undefined>;
  zones: number;
}

export function createClusterStep(
  context: PlanContext,
  config: Config,
  { version, labels, zones }: NewCluster,
): GkeStep {
  const pool = effectivePool(config, DEFAULT_POOL);
  // gcloud refuses an empty first pool.
  const size = Math.max(1, initialSize(pool, zones));
  const { nodes, pods, services } = config.ipRanges ?? {};
  return {
    id: 'create',
    description: `Create cluster ${context.name} in ${context.location} (${version ? `${version}, ` : ''}${describeSize(size, zones)})`,
    ...clusterCommand(context, 'create', [
      `--labels=${pairs(labels)}`,
      ...valueFlag('cluster-version', version),
      ...(config.channel ? [channelFlag(config.channel)] : []),
      ...valueFlag('node-locations', config.nodeLocations?.join(',')),
      ...valueFlag('network', config.network),
      ...subnetFlags(config),
      ...(nodes || pods || services ? ['--enable-ip-alias'] : []),
      ...valueFlag('cluster-ipv4-cidr', pods),
      ...valueFlag('services-ipv4-cidr', services),
      ...(config.endpoint === 'dns' ? ['--enable-dns-access'] : []),
      // These two set the cluster's defaults, which the first pool then takes.
      ...(config.imageStreaming ? ['--enable-image-streaming'] : []),
      ...fileFlag('containerd-config-from-file', config.containerd),
      ...(config.autoProvisioning ? autoProvisioningFlags(config) : []),
      `--num-nodes=${size}`,
      ...machineFlags(pool, config.serviceAccount, config.channel),
      ...(config.gcloudFlags ?? []),
    ]),
    operationTypes: ['CREATE_CLUSTER'],
    sizeAfter: size,
  };
}

/** gcloud takes either a subnet that exists or one to make, which may have a name. */
function subnetFlags({ subnetwork, ipRanges }: Config): string[] {
  if (!ipRanges?.nodes) return valueFlag('subnetwork', subnetwork);
  return [`--create-subnetwork=${pairs({ name: subnetwork, range: ipRanges.nodes })}`];
}

export function deleteClusterStep(context: PlanContext): GkeStep {
  return {
    id: 'delete',
    description: `Delete cluster ${context.name} in ${context.location}`,
    ...clusterCommand(context, 'delete', []),
    operationTypes: ['DELETE_CLUSTER'],
  };
}

export function clusterUpdateStep(
  context: PlanContext,
  id: string,
  description: string,
  flags: Flag[],
  changes: { setting: string; from: unknown; to: unknown }[],
): GkeStep {
  return {
    id: `update/${id}`,
    description,
    ...clusterCommand(context, 'update', flags),
    changes: changes.map(({ setting, from, to }) => ({
      setting,
      class: 'in-place',
      from: shown(from),
      to: shown(to),
    })),
    operationTypes: ['UPDATE_CLUSTER', 'SET_LABELS', 'SET_MAINTENANCE_POLICY'],
  };
}

export function channelFlag(channel: Channel): string {
  return `--release-channel=${channel === 'none' ? 'None' : channel}`;
}

export function autoProvisioningFlags({ autoProvisioning, serviceAccount }: Config): string[] {
  if (!autoProvisioning) return ['--no-enable-autoprovisioning'];
  return [
    '--enable-autoprovisioning',
    `--max-cpu=${autoProvisioning.maxCpu}`,
    `--max-memory=${autoProvisioning.maxMemoryGb}`,
    // The one image on which the cluster's streaming default works.
    '--autoprovisioning-image-type=cos_containerd',
    ...valueFlag('autoprovisioning-service-account', serviceAccount),
  ];
}
