import { regionOf } from '../locations.js';
import { ApiError, invalid } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { type Cluster, type Group, groupsOf, totalSize } from './model.js';
import { placeRange } from './ranges.js';
import type { ClusterSpec } from './schemas.js';

/** Google's own range for Services, which every cluster may use. */
const SHARED_SERVICES = '34.118.224.0/20';
export const NETWORK_TIER = { networkTier: 'NETWORK_TIER_DEFAULT' };

function lastSegment(path: string | undefined): string | undefined {
  return path?.split('/').at(-1) || undefined;
}

/** The ranges that a project's clusters have in one network. */
function rangesIn({ world, project }: Call, network: string): string[] {
  return [...world.clusters.values()]
    .filter((cluster) => cluster.project === project && cluster.spec.network === network)
    .map(({ spec }) => spec.ipAllocationPolicy ?? {})
    .flatMap((policy) => [
      policy.clusterIpv4CidrBlock,
      policy.servicesIpv4CidrBlock,
      policy.nodeIpv4CidrBlock,
    ])
    .filter((cidr) => cidr !== undefined);
}

/** The network fields of a new cluster, as GKE fills them in. */
export function networkSpec(call: Call, spec: ClusterSpec, id: string): ClusterSpec {
  const { project, location } = call;
  const policy = spec.ipAllocationPolicy ?? {};
  if (policy.createSubnetwork && spec.subnetwork) {
    throw invalid('Cluster.subnetwork must be empty when ip_allocation_policy.create_subnetwork is true.');
  }
  const suffix = id.slice(0, 8);
  const network = lastSegment(spec.network) ?? 'default';
  const subnetwork = policy.createSubnetwork
    ? policy.subnetworkName || `gke-${spec.name}-subnet-${suffix}`
    : (lastSegment(spec.subnetwork) ?? network);
  const taken = rangesIn(call, network);
  const place = (given: string): string => {
    const range = given === SHARED_SERVICES ? given : placeRange(given, taken);
    taken.push(range);
    return range;
  };
  const pods = place(
    policy.clusterIpv4CidrBlock || spec.clusterIpv4Cidr || (spec.autopilot?.enabled ? '/17' : '/14'),
  );
  const services = place(policy.servicesIpv4CidrBlock || SHARED_SERVICES);
  const nodes = policy.createSubnetwork ? place(policy.nodeIpv4CidrBlock || '/22') : '';
  return {
    network,
    subnetwork,
    clusterIpv4Cidr: pods,
    servicesIpv4Cidr: services,
    networkConfig: {
      defaultSnatStatus: {},
      serviceExternalIpsConfig: {},
      defaultEnablePrivateNodes: spec.privateClusterConfig?.enablePrivateNodes,
      ...spec.networkConfig,
      network: `projects/${project}/global/networks/${network}`,
      subnetwork: `projects/${project}/regions/${regionOf(location)}/subnetworks/${subnetwork}`,
    },
    ipAllocationPolicy: {
      stackType: 'IPV4',
      clusterSecondaryRangeName: `gke-${spec.name}-pods-${suffix}`,
      podCidrOverprovisionConfig: {},
      networkTierConfig: NETWORK_TIER,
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

function workingGroups(cluster: Cluster): Group[] {
  return groupsOf(cluster).filter(({ pool }) => !pool.failure);
}

/** The share of the pod range that the groups' sizes take, rounded up to four places. */
export function podRangeUse(cluster: Cluster): number {
  const used = workingGroups(cluster).reduce(
    (sum, { pool, targetSize }) =>
      sum + targetSize * 2 ** (32 - podBlockSize(pool.spec.maxPodsConstraint?.maxPodsPerNode)),
    0,
  );
  return Math.ceil((used / addressesIn(cluster.spec.clusterIpv4Cidr)) * 1e4) / 1e4;
}

/** The error, if the sizes that the groups aim at do not fit the cluster's ranges. */
export function addressShortage(cluster: Cluster): ApiError | undefined {
  // Every subnet reserves four.
  const nodeAddresses = totalSize(workingGroups(cluster)) + 4;
  const fits =
    podRangeUse(cluster) <= 1 &&
    nodeAddresses <= addressesIn(cluster.spec.ipAllocationPolicy?.nodeIpv4CidrBlock);
  const message = `[IP_SPACE_EXHAUSTED]: Instance creation failed: IP space of '${cluster.spec.networkConfig?.subnetwork}' is exhausted.`;
  return fits ? undefined : new ApiError('RESOURCE_EXHAUSTED', message);
}
