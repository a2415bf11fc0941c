import { regionOf } from '../locations.js';
import { ApiError, invalid } from '../server/api-error.js';
import { type Cluster, groupsOf } from './model.js';
import type { ClusterSpec } from './schemas.js';

/** The endpoint of a cluster without a control plane: nothing listens on the discard port. */
const CLOSED_ADDRESS = '127.0.0.1:9';

function lastSegment(path: string | undefined): string | undefined {
  return path?.split('/').at(-1) || undefined;
}

/** GKE finds a place for a range that is given by its size alone. */
function range(given: string | undefined, defaultSize: string, place: string): string {
  const text = given || defaultSize;
  if (!/^(\d+(\.\d+){3})?\/([89]|[12]\d)$/.test(text)) throw invalid(`Invalid CIDR block "${text}".`);
  return text.startsWith('/') ? place + text : text;
}

/** The network fields of a new cluster, as GKE fills them in. */
export function networkSpec(spec: ClusterSpec, project: string, location: string, id: string): ClusterSpec {
  const policy = spec.ipAllocationPolicy ?? {};
  if (policy.createSubnetwork && spec.subnetwork) {
    throw invalid('Cluster.subnetwork must be empty when ip_allocation_policy.create_subnetwork is true.');
  }
  const suffix = id.slice(0, 8);
  const network = lastSegment(spec.network) ?? 'default';
  const subnetwork = policy.createSubnetwork
    ? policy.subnetworkName || `gke-${spec.name}-subnet-${suffix}`
    : (lastSegment(spec.subnetwork) ?? network);
  const slot = Number.parseInt(id.slice(0, 2), 16);
  const pods = range(
    policy.clusterIpv4CidrBlock || spec.clusterIpv4Cidr,
    '/14',
    `10.${4 + (slot % 30) * 4}.0.0`,
  );
  const services = range(policy.servicesIpv4CidrBlock, '34.118.224.0/20', `10.${128 + (slot % 60)}.0.0`);
  const nodes = policy.createSubnetwork
    ? range(policy.nodeIpv4CidrBlock, '/22', `10.${192 + (slot % 60)}.0.0`)
    : '';
  return {
    network,
    subnetwork,
    clusterIpv4Cidr: pods,
    servicesIpv4Cidr: services,
    networkConfig: {
      defaultSnatStatus: {},
      serviceExternalIpsConfig: {},
      ...spec.networkConfig,
      network: `projects/${project}/global/networks/${network}`,
      subnetwork: `projects/${project}/regions/${regionOf(location)}/subnetworks/${subnetwork}`,
    },
    ipAllocationPolicy: {
      stackType: 'IPV4',
      clusterSecondaryRangeName: `gke-${spec.name}-pods-${suffix}`,
      podCidrOverprovisionConfig: {},
      ...policy,
      useIpAliases: true,
      clusterIpv4Cidr: pods,
      clusterIpv4CidrBlock: pods,
      servicesIpv4Cidr: services,
      servicesIpv4CidrBlock: services,
      nodeIpv4Cidr: nodes,
      nodeIpv4CidrBlock: nodes,
    },
  };
}

/** Each node takes a block with twice as many addresses as it may have pods. */
export function podBlockSize(maxPodsPerNode: string | undefined): number {
  return 32 - Math.ceil(Math.log2(Number(maxPodsPerNode) * 2));
}

function addressesIn(cidr: string | undefined): number {
  return cidr ? 2 ** (32 - Number(cidr.split('/')[1])) : Number.POSITIVE_INFINITY;
}

/** The error, if the sizes that the groups aim at do not fit the cluster's ranges. */
export function addressShortage(cluster: Cluster): ApiError | undefined {
  const { clusterIpv4CidrBlock, nodeIpv4CidrBlock } = cluster.spec.ipAllocationPolicy ?? {};
  let nodeAddresses = 4; // Every subnet reserves four.
  let podAddresses = 0;
  for (const { pool, targetSize } of groupsOf(cluster)) {
    if (pool.failure) continue;
    nodeAddresses += targetSize;
    podAddresses += targetSize * 2 ** (32 - podBlockSize(pool.spec.maxPodsConstraint?.maxPodsPerNode));
  }
  const fits =
    podAddresses <= addressesIn(clusterIpv4CidrBlock) && nodeAddresses <= addressesIn(nodeIpv4CidrBlock);
  const message = `[IP_SPACE_EXHAUSTED]: Instance creation failed: IP space of '${cluster.spec.networkConfig?.subnetwork}' is exhausted.`;
  return fits ? undefined : new ApiError('RESOURCE_EXHAUSTED', message);
}

/** The public, private and DNS endpoints are one loopback address, and unknown until the cluster is made. */
export function endpointFields(cluster: Cluster, provisioning: boolean): ClusterSpec & { endpoint?: string } {
  const address = provisioning ? undefined : (cluster.plane?.endpoint ?? CLOSED_ADDRESS);
  const { dnsEndpointConfig, ipEndpointsConfig } = cluster.spec.controlPlaneEndpointsConfig ?? {};
  const ip = { enabled: true, enablePublicEndpoint: true, ...ipEndpointsConfig };
  const addresses = ip.enabled && { privateEndpoint: address, publicEndpoint: address };
  return {
    endpoint: address,
    controlPlaneEndpointsConfig: {
      dnsEndpointConfig: { allowExternalTraffic: false, ...dnsEndpointConfig, endpoint: address },
      ipEndpointsConfig: { authorizedNetworksConfig: {}, ...ip, ...addresses },
    },
    privateClusterConfig: { ...cluster.spec.privateClusterConfig, ...addresses },
  };
}
