import { digest } from '../ids.js';
import { endpointFields } from './endpoints.js';
import { collects } from './features.js';
import { type Cluster, clusterPath, groupPath, instancesOf, type Pool } from './model.js';
import { podBlockSize, podRangeUse } from './network.js';
import type { ClusterSpec, PoolSpec } from './schemas.js';
import { clusterStatus, poolStatus } from './status.js';
import { compareVersions } from './versions.js';
import { timestamp, withoutDefaults } from './wire.js';

type Described = { name: string; status: string; instanceGroupUrls?: string[] };
export type PoolView = PoolSpec & Described;
export type ClusterView = ClusterSpec & Described & { currentMasterVersion: string; nodePools?: PoolView[] };

const NO_CERTIFICATE = Buffer.from('This sandbox cluster has no control plane.\n').toString('base64');

export function labelFingerprint(cluster: Cluster): string {
  return digest(Object.entries(cluster.spec.resourceLabels ?? {}).sort());
}

export function maintenanceVersion(cluster: Cluster): string {
  return digest(cluster.spec.maintenancePolicy?.window ?? {});
}

const CERTIFICATE_LIFE_MS = 5 * 365 * 86_400_000;

/** The image that GKE picks for a version, such as `gke-1356-gke1250000-cos`. */
function nodeImage({ version, config }: Pool): object {
  const system = config.imageType?.split('_')[0]?.toLowerCase();
  return { image: `gke-${version.replaceAll('.', '')}-${system}`, imageProject: 'gke-node-images' };
}

export function poolView(pool: Pool): PoolView {
  const { cluster, name, spec, config, version, groups } = pool;
  return withoutDefaults({
    ...spec,
    name,
    config: { ...config, nodeImageConfig: nodeImage(pool) },
    networkConfig: { ...spec.networkConfig, podIpv4RangeUtilization: podRangeUse(cluster) },
    kubeletCertInfo: { tpmBootstrapCertExpireTime: timestamp(cluster.createdAt + CERTIFICATE_LIFE_MS) },
    version,
    ...poolStatus(pool),
    locations: groups.map(({ zone }) => zone),
    instanceGroupUrls: groups.map((group) => `${cluster.world.url}/compute/v1/${groupPath(group)}`),
    podIpv4CidrSize: podBlockSize(spec.maxPodsConstraint?.maxPodsPerNode),
    selfLink: `${cluster.world.url}/v1/${clusterPath(cluster)}/nodePools/${name}`,
    etag: digest([spec, config, version], 32),
  });
}

export function clusterView(cluster: Cluster): ClusterView {
  const { name, location, spec, channel } = cluster;
  const status = clusterStatus(cluster);
  const pools = [...cluster.pools.values()];
  const nodePools = pools.map(poolView);
  const provisioning = status.status === 'PROVISIONING';
  const clusterCaCertificate = provisioning ? undefined : (cluster.plane?.caCertificate ?? NO_CERTIFICATE);
  return withoutDefaults({
    ...spec,
    ...endpointFields(cluster, provisioning),
    loggingService: collects(spec.loggingConfig) ? 'logging.googleapis.com/kubernetes' : 'none',
    monitoringService: collects(spec.monitoringConfig) ? 'monitoring.googleapis.com/kubernetes' : 'none',
    name,
    id: cluster.id,
    zone: location,
    location,
    locations: cluster.zones,
    ...status,
    createTime: timestamp(cluster.createdAt).replace(/\..*/, '+00:00'),
    currentMasterVersion: cluster.version,
    currentNodeVersion: pools.map(({ version }) => version).sort(compareVersions)[0] ?? cluster.version,
    currentNodeCount: instancesOf(cluster).length,
    releaseChannel: channel ? { channel } : {},
    masterAuth: { clientCertificateConfig: {}, clusterCaCertificate },
    maintenancePolicy: { ...spec.maintenancePolicy, resourceVersion: maintenanceVersion(cluster) },
    labelFingerprint: labelFingerprint(cluster),
    ipAllocationPolicy: { ...spec.ipAllocationPolicy, defaultPodIpv4RangeUtilization: podRangeUse(cluster) },
    nodeConfig: nodePools[0]?.config,
    nodePools,
    instanceGroupUrls: nodePools.flatMap((pool) => pool.instanceGroupUrls ?? []),
    selfLink: `${cluster.world.url}/v1/${clusterPath(cluster)}`,
    etag: digest([spec, cluster.version], 32),
  });
}
