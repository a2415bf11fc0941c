import { cloudNow } from '../clock.js';
import { randomHex } from '../ids.js';
import { checkLocation, checkNodeZones, defaultZones } from '../locations.js';
import { invalid } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { autopilotPools, autopilotSpec, checkAutopilot } from './autopilot.js';
import { INERT_CLUSTER_FIELDS, withClusterDefaults } from './cluster-defaults.js';
import { completeClusterAutoscaling } from './defaults.js';
import { newEndpoints } from './endpoints.js';
import { checkFeatures } from './features.js';
import { checkMaintenancePolicy } from './maintenance.js';
import { type Cluster, isAutopilot } from './model.js';
import { networkSpec } from './network.js';
import { newPool } from './pools.js';
import { checkAutoProvisioning, checkChannel, checkName, checkResourceLabels } from './rules.js';
import { type ClusterSpec, clusterSchema, type PoolSpec } from './schemas.js';
import { type Channel, controlPlaneVersion, implicitChannel } from './versions.js';
import { refuseOtherFields, withoutDefaults } from './wire.js';

function channelFor({
  releaseChannel,
  nodePools = [],
  initialClusterVersion,
}: ClusterSpec): Channel | undefined {
  const named = releaseChannel?.channel;
  if (named) return named === 'UNSPECIFIED' ? undefined : named;
  const unmanaged = nodePools.some(({ management: m }) => m && !(m.autoUpgrade && m.autoRepair));
  return unmanaged ? undefined : implicitChannel(initialClusterVersion);
}

function checkRequest(location: string, asked: ClusterSpec): void {
  refuseOtherFields(asked, Object.keys({ ...clusterSchema.shape, ...INERT_CLUSTER_FIELDS }), 'a cluster');
  checkLocation(location);
  checkName('cluster.name', asked.name ?? '');
  checkResourceLabels(asked.resourceLabels);
  checkNodeZones(location, asked.locations ?? []);
  checkAutoProvisioning(asked.autoscaling);
  if (asked.masterAuth?.username)
    throw invalid('Basic authentication was removed for GKE cluster versions >= 1.19.');
}

function firstPools({ nodePools, initialNodeCount, nodeConfig }: ClusterSpec): PoolSpec[] {
  if (nodePools?.length) return nodePools;
  if (!initialNodeCount) throw invalid('Cluster.initial_node_count must be greater than zero.');
  return [{ name: 'default-pool', initialNodeCount, config: nodeConfig }];
}

/** A checked cluster that has no machines and is not yet part of the world. */
export function newCluster(call: Call, request: ClusterSpec): Cluster {
  const { world, project, location } = call;
  const asked = isAutopilot({ spec: request }) ? autopilotSpec(request, project) : request;
  checkRequest(location, asked);
  const { nodePools, nodeConfig, locations, ...rest } = asked;
  const id = randomHex(64);
  const channel = channelFor(asked);
  const version = controlPlaneVersion(channel, asked.initialClusterVersion);
  const spec: ClusterSpec = {
    ...withClusterDefaults(withoutDefaults(rest), version),
    ...networkSpec(call, asked, id),
    initialClusterVersion: version,
    controlPlaneEndpointsConfig: newEndpoints(asked),
    autoscaling: completeClusterAutoscaling(asked.autoscaling),
  };
  checkAutopilot(spec, location, channel);
  checkChannel(world, channel);
  checkMaintenancePolicy(channel, asked.maintenancePolicy);
  checkFeatures(spec, project);
  const cluster: Cluster = {
    world,
    project,
    location,
    name: asked.name ?? '',
    id,
    createdAt: cloudNow(world),
    spec,
    pools: new Map(),
    running: new Set(),
    zones: locations?.length ? [...new Set(locations)] : defaultZones(location),
    channel,
    version,
    servedVersion: version,
    outages: 0,
    lastRestart: Promise.resolve(),
  };
  for (const each of isAutopilot(cluster) ? autopilotPools(spec) : firstPools(asked)) {
    const pool = newPool(cluster, each);
    cluster.pools.set(pool.name, pool);
  }
  return cluster;
}
