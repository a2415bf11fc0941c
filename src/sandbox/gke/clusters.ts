import { cloudNow } from '../clock.js';
import { cloudFor, leaveCloud } from '../compute/cloud.js';
import { isIn, takeFault } from '../faults/armed.js';
import { randomHex } from '../ids.js';
import { checkLocation, checkNodeZones, defaultZones } from '../locations.js';
import { ApiError, invalid, parseBody } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { type ClusterView, clusterView } from './cluster-view.js';
import { completeClusterAutoscaling, INERT_CLUSTER_FIELDS } from './defaults.js';
import { reachTargets } from './machines.js';
import { checkMaintenancePolicy } from './maintenance.js';
import { type Cluster, clusterPath, findCluster, groupsOf } from './model.js';
import { networkSpec } from './network.js';
import { acceptOperation, type OperationView } from './operations.js';
import { endControlPlane } from './outage.js';
import { newPool } from './pools.js';
import { creationMetrics } from './progress.js';
import { checkQuota } from './quotas.js';
import { checkAutoProvisioning, checkChannel, checkName, checkResourceLabels } from './rules.js';
import { type ClusterSpec, clusterSchema, requests } from './schemas.js';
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

function checkCluster(location: string, asked: ClusterSpec): void {
  refuseOtherFields(asked, Object.keys({ ...clusterSchema.shape, ...INERT_CLUSTER_FIELDS }), 'a cluster');
  checkLocation(location);
  checkName('cluster.name', asked.name ?? '');
  checkResourceLabels(asked.resourceLabels);
  checkNodeZones(location, asked.locations ?? []);
  checkAutoProvisioning(asked.autoscaling);
  if (asked.masterAuth?.username)
    throw invalid('Basic authentication was removed for GKE cluster versions >= 1.19.');
  if (!asked.nodePools?.length && !asked.initialNodeCount) {
    throw invalid('Cluster.initial_node_count must be greater than zero.');
  }
}

function newCluster({ world, project, location }: Call, asked: ClusterSpec): Cluster {
  checkCluster(location, asked);
  const { nodePools, nodeConfig, locations, ...rest } = asked;
  const id = randomHex(64);
  const channel = channelFor(asked);
  const version = controlPlaneVersion(channel, asked.initialClusterVersion);
  checkChannel(world, channel);
  checkMaintenancePolicy(channel, asked.maintenancePolicy);
  const nodeConfigDefaults = {
    loggingConfig: { variantConfig: { variant: 'DEFAULT' } },
    ...asked.nodePoolDefaults?.nodeConfigDefaults,
  };
  const cluster: Cluster = {
    world,
    project,
    location,
    name: asked.name ?? '',
    id,
    createdAt: cloudNow(world),
    spec: {
      ...INERT_CLUSTER_FIELDS,
      autopilot: {},
      ...withoutDefaults(rest),
      ...networkSpec(asked, project, location, id),
      initialClusterVersion: version,
      defaultMaxPodsConstraint: { maxPodsPerNode: '110', ...asked.defaultMaxPodsConstraint },
      nodePoolDefaults: { nodeConfigDefaults },
      autoscaling: completeClusterAutoscaling(asked.autoscaling),
    },
    pools: new Map(),
    running: new Set(),
    zones: locations?.length ? [...new Set(locations)] : defaultZones(location),
    channel,
    version,
    servedVersion: version,
    outages: 0,
    lastRestart: Promise.resolve(),
  };
  const defaultPool = { name: 'default-pool', initialNodeCount: asked.initialNodeCount, config: nodeConfig };
  for (const spec of nodePools?.length ? nodePools : [defaultPool]) {
    const pool = newPool(cluster, spec);
    cluster.pools.set(pool.name, pool);
  }
  return cluster;
}

export function createCluster(call: Call): OperationView {
  const { world } = call;
  const cluster = newCluster(call, parseBody(requests.createCluster, call.body).cluster);
  const path = clusterPath(cluster);
  if (world.clusters.has(path)) throw new ApiError('ALREADY_EXISTS', `Already exists: ${path}.`);
  checkQuota(groupsOf(cluster));
  world.clusters.set(path, cluster);
  // Tests seed clusters with this parameter, which GKE does not have.
  const wantsPlane = (call.query.controlPlane ?? String(world.settings.controlPlanes)) === 'true';
  return acceptOperation(call, cluster, {
    type: 'CREATE_CLUSTER',
    work: (timeline) =>
      timeline.spend('createCluster', async (stretch) => {
        const { id, version } = cluster;
        timeline.report(() => creationMetrics(stretch.share()));
        if (wantsPlane)
          cluster.plane = await (await world.host).start({ id, version, cloud: cloudFor(cluster) });
        await reachTargets(groupsOf(cluster), stretch);
      }),
    onFailure(error) {
      cluster.failure = error;
    },
  });
}

/** Volume disks and load balancers stay behind, as they may on GKE. */
export function deleteCluster(call: Call): OperationView {
  const cluster = findCluster(call);
  return acceptOperation(call, cluster, {
    type: 'DELETE_CLUSTER',
    work: (timeline) => timeline.spend('deleteCluster', () => endControlPlane(cluster)),
    onFailure(error) {
      cluster.failure = error;
    },
    onSuccess() {
      leaveCloud(cluster);
      call.world.clusters.delete(clusterPath(cluster));
    },
  });
}

export function listClusters(call: Call): { clusters?: ClusterView[]; missingZones?: string[] } {
  const { world, project, location } = call;
  if (location !== '-') checkLocation(location);
  const inScope = (place: string): boolean => location === '-' || place === location;
  const clusters = [...world.clusters.values()].filter(
    (each) => each.project === project && inScope(each.location),
  );
  const missing = new Set(world.settings.missingZones.filter(inScope));
  const fault = takeFault(world, call, ['partial']);
  if (fault) {
    const struck = clusters.map((each) => each.location).filter((place) => isIn(place, fault.location));
    for (const place of struck.length > 0 ? struck : [fault.location ?? 'us-east1-b']) missing.add(place);
  }
  const views = clusters.filter((each) => !missing.has(each.location)).map(clusterView);
  return {
    ...(views.length > 0 && { clusters: views }),
    ...(missing.size > 0 && { missingZones: [...missing] }),
  };
}
