import { isDeepStrictEqual } from 'node:util';
import { checkNodeZones, isZone } from '../locations.js';
import { ApiError, invalid, parseBody, unimplemented } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { labelFingerprint, maintenanceVersion } from './cluster-view.js';
import { completeClusterAutoscaling } from './defaults.js';
import { moveToZones, replaceOutdated } from './machines.js';
import { checkMaintenancePolicy, holdsNodes } from './maintenance.js';
import { type Cluster, findCluster, findPool } from './model.js';
import { acceptOperation, beginOperation, type OperationView } from './operations.js';
import { serveVersion, takeApiAway } from './outage.js';
import { applyAutoscaling, applyPoolUpdate } from './pool-updates.js';
import { effectiveContainerd } from './pools.js';
import {
  checkAutoProvisioning,
  checkChannel,
  checkManagement,
  checkNodeConfig,
  checkResourceLabels,
} from './rules.js';
import { type ClusterUpdate, requests } from './schemas.js';
import { checkControlPlaneUpgrade, controlPlaneVersion } from './versions.js';

export function updateCluster(call: Call): OperationView {
  const { update } = parseBody(requests.updateCluster, call.body);
  const cluster = findCluster(call);
  const { desiredNodeVersion: nodeVersion, desiredImageType: imageType } = update;
  // A cluster's only pool need not be named.
  const onPool = {
    ...call,
    pool: call.pool ?? (cluster.pools.size === 1 ? [...cluster.pools.keys()][0] : ''),
  };
  if (update.desiredMasterVersion) return upgradeControlPlane(call, cluster, update.desiredMasterVersion);
  if (nodeVersion || imageType) return applyPoolUpdate(onPool, findPool(onPool), { nodeVersion, imageType });
  if (update.desiredNodePoolAutoscaling) return applyAutoscaling(onPool, update.desiredNodePoolAutoscaling);
  if (update.desiredLocations?.length) return moveCluster(call, cluster, update.desiredLocations);
  return changeSetting(call, cluster, settingChange(cluster, update));
}

/** Checks the update, and returns what applies it. */
function settingChange(cluster: Cluster, update: ClusterUpdate): () => void {
  const { spec } = cluster;
  const defaults = spec.nodePoolDefaults?.nodeConfigDefaults ?? {};
  if (update.desiredGcfsConfig)
    return () => Object.assign(defaults, { gcfsConfig: update.desiredGcfsConfig });
  if (update.desiredContainerdConfig) {
    for (const { config, version } of cluster.pools.values()) {
      checkNodeConfig({ ...config, containerdConfig: update.desiredContainerdConfig }, version);
    }
    return () => {
      defaults.containerdConfig = update.desiredContainerdConfig;
      spreadContainerd(cluster);
    };
  }
  if (update.desiredClusterAutoscaling) {
    checkAutoProvisioning(update.desiredClusterAutoscaling);
    return () =>
      Object.assign(spec, { autoscaling: completeClusterAutoscaling(update.desiredClusterAutoscaling) });
  }
  if (update.desiredControlPlaneEndpointsConfig) {
    const endpoints = { ...spec.controlPlaneEndpointsConfig, ...update.desiredControlPlaneEndpointsConfig };
    return () => Object.assign(spec, { controlPlaneEndpointsConfig: endpoints });
  }
  if (update.desiredReleaseChannel) {
    const named = update.desiredReleaseChannel.channel;
    const channel = named === 'UNSPECIFIED' ? undefined : named;
    checkChannel(cluster.world, channel);
    controlPlaneVersion(channel, cluster.version.split('.', 2).join('.'));
    for (const pool of cluster.pools.values()) checkManagement(channel, pool.spec.management);
    return () => Object.assign(cluster, { channel });
  }
  const fields = Object.keys(update).join(', ');
  throw fields ? unimplemented(`${fields} in a cluster update`) : invalid('Must specify a field to update.');
}

function changeSetting(call: Call, cluster: Cluster, apply: () => void): OperationView {
  return acceptOperation(call, cluster, {
    type: 'UPDATE_CLUSTER',
    unseen: call.kind === 'setLabels',
    work: (timeline) => timeline.spend('update'),
    onSuccess: apply,
  });
}

/** Pools that follow the cluster get new nodes in operations of their own, unless an exclusion holds them. */
function spreadContainerd(cluster: Cluster): void {
  for (const pool of cluster.pools.values()) {
    const containerdConfig = effectiveContainerd(cluster, pool.ownContainerd);
    if (isDeepStrictEqual(containerdConfig, pool.config.containerdConfig)) continue;
    pool.config = { ...pool.config, containerdConfig };
    pool.generation++;
    if (holdsNodes(cluster)) continue;
    beginOperation(cluster, {
      type: 'UPGRADE_NODES',
      pool: pool.name,
      work: (timeline) => replaceOutdated(pool, timeline),
    });
  }
}

/** A zonal cluster has one replica, so its API is away for the first half and the restart. */
function upgradeControlPlane(call: Call, cluster: Cluster, wanted: string): OperationView {
  const version = wanted === cluster.version ? wanted : controlPlaneVersion(cluster.channel, wanted);
  const nodeVersions = [...cluster.pools.values()].map((pool) => pool.version);
  checkControlPlaneUpgrade(cluster.version, version, nodeVersions);
  return acceptOperation(call, cluster, {
    type: 'UPGRADE_MASTER',
    work: (timeline) =>
      timeline.spend('upgradeControlPlane', async (stretch) => {
        const bringBack = isZone(cluster.location) ? await takeApiAway(cluster) : undefined;
        await stretch.reach(0.5);
        await serveVersion(cluster, version);
        await bringBack?.();
      }),
    onSuccess() {
      cluster.version = version;
    },
  });
}

/** Moves every pool, also one that chose its own zones. */
function moveCluster(call: Call, cluster: Cluster, zones: string[]): OperationView {
  checkNodeZones(cluster.location, zones);
  return acceptOperation(call, cluster, {
    type: 'UPDATE_CLUSTER',
    work: (timeline) =>
      timeline.spend('resize', async (stretch) => {
        cluster.zones = [...new Set(zones)];
        await Promise.all(
          [...cluster.pools.values()].map((pool) => moveToZones(pool, cluster.zones, stretch)),
        );
      }),
  });
}

/** Replaces all labels. */
export function setLabels(call: Call): OperationView {
  const cluster = findCluster(call);
  const { resourceLabels, labelFingerprint: seen } = parseBody(requests.setLabels, call.body);
  checkResourceLabels(resourceLabels);
  const expected = labelFingerprint(cluster);
  if (seen !== expected) {
    throw new ApiError(
      'FAILED_PRECONDITION',
      `Labels could not be set due to fingerprint mismatch; try again with the proper fingerprint: incorrect fingerprint supplied was "${seen ?? ''}", the expected one is "${expected}".`,
    );
  }
  return changeSetting(call, cluster, () => Object.assign(cluster.spec, { resourceLabels }));
}

export function setMaintenancePolicy(call: Call): OperationView {
  const cluster = findCluster(call);
  const { maintenancePolicy } = parseBody(requests.setMaintenance, call.body);
  checkMaintenancePolicy(cluster.channel, maintenancePolicy);
  const seen = maintenancePolicy.resourceVersion;
  if (seen && seen !== maintenanceVersion(cluster)) {
    throw new ApiError(
      'FAILED_PRECONDITION',
      'Maintenance policy could not be set: its resourceVersion is stale.',
    );
  }
  return changeSetting(call, cluster, () => Object.assign(cluster.spec, { maintenancePolicy }));
}
