import { invalid, unimplemented } from '../server/api-error.js';
import { checkAutopilot } from './autopilot.js';
import { completeClusterAutoscaling } from './defaults.js';
import { changedEndpoints } from './endpoints.js';
import { checkFeatures, hasDataplaneV2 } from './features.js';
import { followCluster, inherited } from './inheritance.js';
import type { Cluster } from './model.js';
import { checkAutoProvisioning, checkChannel, checkContainerd, checkManagement } from './rules.js';
import type { ClusterSpec, ClusterUpdate } from './schemas.js';
import { type Channel, controlPlaneVersion } from './versions.js';

/** The fields that an update would change, by the name that it has for each. */
function changesOf(spec: ClusterSpec, update: ClusterUpdate): Record<string, ClusterSpec> {
  const network = (change: object): ClusterSpec => ({ networkConfig: { ...spec.networkConfig, ...change } });
  const nodeDefaults = (change: object): ClusterSpec => ({
    nodePoolDefaults: { nodeConfigDefaults: { ...spec.nodePoolDefaults?.nodeConfigDefaults, ...change } },
  });
  const endpoints = (change: ClusterSpec['controlPlaneEndpointsConfig']): ClusterSpec => ({
    controlPlaneEndpointsConfig: changedEndpoints(spec.controlPlaneEndpointsConfig, change),
  });
  return {
    desiredAddonsConfig: { addonsConfig: { ...spec.addonsConfig, ...update.desiredAddonsConfig } },
    desiredClusterAutoscaling: { autoscaling: completeClusterAutoscaling(update.desiredClusterAutoscaling) },
    desiredContainerdConfig: nodeDefaults({ containerdConfig: update.desiredContainerdConfig }),
    desiredControlPlaneEndpointsConfig: endpoints(update.desiredControlPlaneEndpointsConfig),
    desiredDatapathProvider: network({ datapathProvider: update.desiredDatapathProvider }),
    desiredDefaultEnablePrivateNodes: network({
      defaultEnablePrivateNodes: update.desiredDefaultEnablePrivateNodes,
    }),
    desiredGatewayApiConfig: network({ gatewayApiConfig: update.desiredGatewayApiConfig }),
    desiredGcfsConfig: nodeDefaults({ gcfsConfig: update.desiredGcfsConfig }),
    desiredLoggingConfig: { loggingConfig: update.desiredLoggingConfig },
    desiredMasterAuthorizedNetworksConfig: endpoints({
      ipEndpointsConfig: { authorizedNetworksConfig: update.desiredMasterAuthorizedNetworksConfig },
    }),
    desiredMonitoringConfig: {
      monitoringConfig: { ...spec.monitoringConfig, ...update.desiredMonitoringConfig },
    },
    desiredNodePoolAutoConfigNetworkTags: {
      nodePoolAutoConfig: {
        ...spec.nodePoolAutoConfig,
        networkTags: update.desiredNodePoolAutoConfigNetworkTags,
      },
    },
    desiredReleaseChannel: {},
    desiredStackType: {
      ipAllocationPolicy: { ...spec.ipAllocationPolicy, stackType: update.desiredStackType },
    },
    desiredWorkloadIdentityConfig: { workloadIdentityConfig: update.desiredWorkloadIdentityConfig },
  };
}

function channelAfter(
  cluster: Cluster,
  { desiredReleaseChannel: desired }: ClusterUpdate,
): Channel | undefined {
  if (!desired) return cluster.channel;
  const channel = desired.channel === 'UNSPECIFIED' ? undefined : desired.channel;
  checkChannel(cluster.world, channel);
  controlPlaneVersion(channel, cluster.version.split('.', 2).join('.'));
  for (const pool of cluster.pools.values()) checkManagement(channel, pool.spec.management);
  return channel;
}

/** The features that every node must be made again for. */
function nodeFeatures(spec: ClusterSpec): string {
  return [hasDataplaneV2(spec), spec.addonsConfig?.dnsCacheConfig?.enabled ?? false].join();
}

/** Checks an update of the cluster's own settings, and returns what applies it. */
export function settingChange(cluster: Cluster, update: ClusterUpdate): () => void {
  const changes = changesOf(cluster.spec, update);
  const fields = Object.keys(update);
  if (fields.length === 0) throw invalid('Must specify a field to update.');
  const unknown = fields.find((field) => !changes[field]);
  if (unknown) throw unimplemented(`${unknown} in a cluster update`);
  const change: ClusterSpec = Object.assign({}, ...fields.map((field) => changes[field]));
  const spec = { ...cluster.spec, ...change };
  const channel = channelAfter(cluster, update);
  checkAutopilot(spec, cluster.location, channel);
  checkFeatures(spec, cluster.project);
  checkAutoProvisioning(spec.autoscaling);
  for (const { config, own, version } of cluster.pools.values()) {
    checkContainerd({ ...config, ...inherited({ spec }, own) }, version);
  }
  const reachesAll = nodeFeatures(spec) !== nodeFeatures(cluster.spec);
  return () => {
    Object.assign(cluster.spec, change);
    cluster.channel = channel;
    followCluster(cluster, reachesAll);
  };
}
