import { digest } from '../ids.js';
import { type Cluster, clusterPath, groupPath, instancesOf, type Pool } from './model.js';
import { endpointFields, podBlockSize } from './network.js';
import type { ClusterSpec, PoolSpec } from './schemas.js';
import { compareVersions } from './versions.js';
import { timestamp, withoutDefaults } from './wire.js';

type Described = { name: string; status: string; instanceGroupUrls?: string[] };
export type PoolView = PoolSpec & Described;
export type ClusterView = ClusterSpec & Described & { currentMasterVersion: string; nodePools?: PoolView[] };

const NO_CERTIFICATE = Buffer.from('This sandbox cluster has no control plane.\n').toString('base64');

function runningTypes(cluster: Cluster, pool?: string): string[] {
  return [...cluster.running].filter((operation) => operation.pool === pool).map(({ type }) => type);
}

function clusterStatus(cluster: Cluster): string {
  const own = runningTypes(cluster);
  if (own.includes('DELETE_CLUSTER')) return 'STOPPING';
  if (own.includes('CREATE_CLUSTER')) return 'PROVISIONING';
  if (cluster.failure) return 'ERROR';
  return [...cluster.running].some(({ type }) => !type.endsWith('_NODE_POOL')) ? 'RECONCILING' : 'RUNNING';
}

function poolStatus({ cluster, name, failure }: Pool): string {
  const own = runningTypes(cluster, name);
  const inherited = clusterStatus(cluster);
  if (inherited !== 'RUNNING' && inherited !== 'RECONCILING') return inherited;
  if (own.includes('DELETE_NODE_POOL')) return 'STOPPING';
  if (own.includes('CREATE_NODE_POOL')) return 'PROVISIONING';
  if (failure) return 'ERROR';
  return own.length > 0 ? 'RECONCILING' : 'RUNNING';
}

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
    status: poolStatus(pool),
    statusMessage: pool.failure,
    locations: groups.map(({ zone }) => zone),
    instanceGroupUrls: groups.map((group) => `${cluster.world.url}/compute/v1/${groupPath(group)}`),
    podIpv4CidrSize: podBlockSize(spec.maxPodsConstraint?.maxPodsPerNode),
    selfLink: `${cluster.world.url}/v1/${clusterPath(cluster)}/nodePools/${name}`,
    etag: digest([spec, config, version], 32),
  });
}

export function clusterView(cluster: Cluster): ClusterView {
  const { name, location, spec, channel, failure } = cluster;
  const status = clusterStatus(cluster);
  const pools = [...cluster.pools.values()];
  const nodePools = pools.map(poolView);
  const provisioning = status === 'PROVISIONING';
  const clusterCaCertificate = provisioning ? undefined : (cluster.plane?.caCertificate ?? NO_CERTIFICATE);
  return withoutDefaults({
    ...spec,
    ...endpointFields(cluster, provisioning),
    name,
    id: cluster.id,
    zone: location,
    location,
    locations: cluster.zones,
    status,
    statusMessage: failure,
    conditions: failure ? [{ message: failure }] : [],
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
