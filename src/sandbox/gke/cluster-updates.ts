import { checkNodeZones, isZone } from '../locations.js';
import { ApiError, parseBody } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { labelFingerprint, maintenanceVersion } from './cluster-view.js';
import { hasGatewayApi } from './features.js';
import { moveToZones } from './machines.js';
import { checkMaintenancePolicy } from './maintenance.js';
import { type Cluster, findCluster, findPool, isAutopilot } from './model.js';
import type { OperationView } from './operation-view.js';
import { acceptOperation } from './operations.js';
import { serveVersion, takeApiAway } from './outage.js';
import { applyAutoscaling, applyPoolUpdate } from './pool-updates.js';
import { checkResourceLabels } from './rules.js';
import { requests } from './schemas.js';
import { settingChange } from './setting-changes.js';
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
  const addsGateways = hasGatewayApi({ networkConfig: { gatewayApiConfig: update.desiredGatewayApiConfig } });
  return changeSetting(call, cluster, settingChange(cluster, update), async () => {
    if (addsGateways) await cluster.plane?.installGatewayApi();
  });
}

function changeSetting(
  call: Call,
  cluster: Cluster,
  apply: () => void,
  work?: () => Promise<void>,
): OperationView {
  return acceptOperation(call, cluster, {
    type: 'UPDATE_CLUSTER',
    unseen: call.kind === 'setLabels',
    work: (timeline) => timeline.spend('update', work),
    onSuccess: apply,
  });
}

/** A zonal cluster has one replica, so its API is away for the first half and the restart. */
function upgradeControlPlane(call: Call, cluster: Cluster, wanted: string): OperationView {
  const version = wanted === cluster.version ? wanted : controlPlaneVersion(cluster.channel, wanted);
  // Autopilot's nodes follow in GKE's own time, and never stand in the way.
  const nodeVersions = isAutopilot(cluster) ? [] : [...cluster.pools.values()].map((pool) => pool.version);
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
