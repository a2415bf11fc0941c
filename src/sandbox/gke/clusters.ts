import { cloudFor, leaveCloud } from '../compute/cloud.js';
import { isIn, takeFault } from '../faults/armed.js';
import { checkLocation } from '../locations.js';
import { ApiError, parseBody } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { type ClusterView, clusterView } from './cluster-view.js';
import { hasGatewayApi } from './features.js';
import { reachTargets } from './machines.js';
import { type Cluster, clusterPath, findCluster, groupsOf, isAutopilot } from './model.js';
import { newCluster } from './new-cluster.js';
import type { OperationView } from './operation-view.js';
import { acceptOperation } from './operations.js';
import { endControlPlane } from './outage.js';
import { creationMetrics } from './progress.js';
import { checkQuota } from './quotas.js';
import { requests } from './schemas.js';

async function startPlane(cluster: Cluster): Promise<void> {
  const { id, version, spec, world } = cluster;
  cluster.plane = await (await world.host).start({
    id,
    version,
    cloud: cloudFor(cluster),
    autopilot: isAutopilot(cluster) ? (spec.autopilot?.workloadPolicyConfig ?? {}) : undefined,
    dnsAccess: () => spec.controlPlaneEndpointsConfig?.dnsEndpointConfig ?? {},
  });
  if (hasGatewayApi(spec)) await cluster.plane.installGatewayApi();
}

export function createCluster(call: Call): OperationView {
  const { world } = call;
  const asked = parseBody(requests.createCluster, call.body).cluster;
  const path = clusterPath({ ...call, name: asked.name ?? '' });
  if (world.clusters.has(path)) throw new ApiError('ALREADY_EXISTS', `Already exists: ${path}.`);
  const cluster = newCluster(call, asked);
  checkQuota(groupsOf(cluster));
  world.clusters.set(path, cluster);
  // Tests seed clusters with this parameter, which GKE does not have.
  const wantsPlane = (call.query.controlPlane ?? String(world.settings.controlPlanes)) === 'true';
  return acceptOperation(call, cluster, {
    type: 'CREATE_CLUSTER',
    work: (timeline) =>
      timeline.spend('createCluster', async (stretch) => {
        timeline.report(() => creationMetrics(stretch.share()));
        if (wantsPlane) await startPlane(cluster);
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
