import { checkNodeZones } from '../locations.js';
import { ApiError, parseBody } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { completeNodeConfig, completePoolAutoscaling, MANAGED } from './defaults.js';
import { inherited } from './inheritance.js';
import { newGroup, reachTargets, removeInstances } from './machines.js';
import { type Cluster, clusterPath, findPool, findPoolOwner, type Pool, totalSize } from './model.js';
import { NETWORK_TIER } from './network.js';
import type { OperationView } from './operation-view.js';
import { acceptOperation, type Job } from './operations.js';
import { checkQuota } from './quotas.js';
import * as rules from './rules.js';
import { type PoolSpec, requests } from './schemas.js';
import { nodeVersion } from './versions.js';
import { refuseOtherFields } from './wire.js';

const POOL_FIELDS = ['autoscaling', 'management', 'upgradeSettings', 'maxPodsConstraint', 'networkConfig'];

/** A checked pool that has no machines and is not yet part of the cluster. */
export function newPool(cluster: Cluster, asked: PoolSpec): Pool {
  const { name = '', config: given = {}, version, locations, initialNodeCount = 0, ...rest } = asked;
  refuseOtherFields(rest, [...POOL_FIELDS, 'placementPolicy'], 'a node pool');
  const own = { containerdConfig: given.containerdConfig, gcfsConfig: given.gcfsConfig };
  const hasIdentity = cluster.spec.workloadIdentityConfig?.workloadPool;
  const config = completeNodeConfig({
    ...(hasIdentity && { workloadMetadataConfig: { mode: 'GKE_METADATA' } }),
    ...given,
    ...inherited(cluster, own),
  });
  const surge = rest.upgradeSettings;
  const spec: PoolSpec = {
    ...rest,
    initialNodeCount,
    autoscaling: rest.autoscaling && completePoolAutoscaling(rest.autoscaling),
    management: rest.management ?? MANAGED,
    upgradeSettings: { strategy: 'SURGE', maxSurge: surge?.maxUnavailable === undefined ? 1 : 0, ...surge },
    maxPodsConstraint: { ...cluster.spec.defaultMaxPodsConstraint, ...rest.maxPodsConstraint },
    networkConfig: {
      podRange: cluster.spec.ipAllocationPolicy?.clusterSecondaryRangeName,
      podIpv4CidrBlock: cluster.spec.clusterIpv4Cidr,
      subnetwork: cluster.spec.networkConfig?.subnetwork,
      networkTierConfig: NETWORK_TIER,
      enablePrivateNodes: cluster.spec.networkConfig?.defaultEnablePrivateNodes,
      ...rest.networkConfig,
    },
  };
  const zones = locations?.length ? [...new Set(locations)] : cluster.zones;
  rules.checkName('node_pool.name', name);
  rules.checkPoolSize(initialNodeCount);
  const poolVersion = nodeVersion(cluster.version, version);
  rules.checkNodeConfig(config, poolVersion, cluster.spec);
  rules.checkAutoscaling(spec.autoscaling);
  rules.checkManagement(cluster.channel, spec.management);
  rules.checkUpgradeSettings(spec.upgradeSettings);
  checkNodeZones(cluster.location, zones);
  const pool: Pool = {
    cluster,
    name,
    spec,
    config,
    version: poolVersion,
    generation: 0,
    own,
    groups: [],
  };
  pool.groups = zones.map((zone) => newGroup(pool, zone, initialNodeCount));
  return pool;
}

/** A pool whose creation fails stays behind. */
export function poolCreation(pool: Pool): Job {
  return {
    type: 'CREATE_NODE_POOL',
    pool: pool.name,
    work: (timeline) => timeline.spend('createPool', (stretch) => reachTargets(pool.groups, stretch)),
    onFailure(error) {
      pool.failure = error;
    },
  };
}

export function createPool(call: Call): OperationView {
  const cluster = findPoolOwner(call);
  const pool = newPool(cluster, parseBody(requests.createPool, call.body).nodePool);
  if (cluster.pools.has(pool.name)) {
    throw new ApiError('ALREADY_EXISTS', `Already exists: ${clusterPath(cluster)}/nodePools/${pool.name}.`);
  }
  checkQuota(pool.groups);
  const zones = pool.groups.map(({ zone }) => zone);
  const reply = acceptOperation({ ...call, zones }, cluster, poolCreation(pool));
  cluster.pools.set(pool.name, pool);
  return reply;
}

/** Sets every zone to the size, whatever each had. */
export function setPoolSize(call: Call): OperationView {
  const pool = findPool(call);
  const { nodeCount } = parseBody(requests.setSize, call.body);
  rules.checkPoolSize(nodeCount);
  const added = nodeCount * pool.groups.length - totalSize(pool.groups);
  if (added > 0) checkQuota([{ pool, targetSize: added }]);
  return acceptOperation(call, pool.cluster, {
    type: 'SET_NODE_POOL_SIZE',
    pool: pool.name,
    work(timeline) {
      pool.spec.initialNodeCount = nodeCount;
      for (const group of pool.groups) group.targetSize = nodeCount;
      return timeline.spend('resize', (stretch) => reachTargets(pool.groups, stretch));
    },
  });
}

export function deletePool(call: Call): OperationView {
  const pool = findPool(call);
  return acceptOperation(call, pool.cluster, {
    type: 'DELETE_NODE_POOL',
    pool: pool.name,
    work: (timeline) =>
      timeline.spend('deletePool', async (stretch) => {
        await stretch.reach(0.5);
        for (const group of pool.groups) group.targetSize = 0;
        const instances = pool.groups.flatMap((group) => [...group.instances]);
        await removeInstances(instances, 'delete');
      }),
    onSuccess: () => pool.cluster.pools.delete(pool.name),
  });
}
