import { digest } from '../ids.js';
import { endpointFields } from './endpoints.js';
import { collects } from './features.js';
import { type Cluster, clusterPath, groupPath, instancesOf, type Pool } from './model.js';
import { podBlockSize } from './network.js';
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

export function poolView(pool: Pool): PoolView {
  const { cluster, name, spec, config, version, groups } = pool;
  return withoutDefaults({
    ...spec,
    name,
    config,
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
    nodeConfig: pools[0]?.config,
    nodePools,
    instanceGroupUrls: nodePools.flatMap((pool) => pool.instanceGroupUrls ?? []),
    selfLink: `${cluster.world.url}/v1/${clusterPath(cluster)}`,
    etag: digest([spec, cluster.version], 32),
  });
}
