import { isZone } from '../locations.js';
import { invalid } from '../server/api-error.js';
import { collects, hasDataplaneV2 } from './features.js';
import { isAutopilot } from './model.js';
import type { ClusterSpec, PoolSpec } from './schemas.js';
import type { Channel } from './versions.js';

const MACHINE_TYPES = ['e2-medium', ...[2, 4, 8, 16, 32].map((cpus) => `e2-standard-${cpus}`)];

/** What is always on in Autopilot, laid over a request. */
export function autopilotSpec(asked: ClusterSpec, project: string): ClusterSpec {
  const on = { enabled: true };
  return {
    ...asked,
    addonsConfig: {
      httpLoadBalancing: {},
      horizontalPodAutoscaling: {},
      dnsCacheConfig: on,
      gcpFilestoreCsiDriverConfig: on,
      ...asked.addonsConfig,
    },
    autoscaling: {
      ...asked.autoscaling,
      enableNodeAutoprovisioning: true,
      autoscalingProfile: 'OPTIMIZE_UTILIZATION',
      resourceLimits: ['cpu', 'memory'].map((resourceType) => ({ resourceType, maximum: '1000000000' })),
    },
    networkConfig: {
      ...asked.networkConfig,
      datapathProvider: 'ADVANCED_DATAPATH',
      enableIntraNodeVisibility: true,
      gatewayApiConfig: { channel: 'CHANNEL_STANDARD' },
    },
    nodePoolDefaults: {
      nodeConfigDefaults: { ...asked.nodePoolDefaults?.nodeConfigDefaults, gcfsConfig: on },
    },
    verticalPodAutoscaling: on,
    workloadIdentityConfig: { workloadPool: `${project}.svc.id.goog` },
  };
}

/** GKE's own pools, which take the place of any in the request. They start empty. */
export function autopilotPools({ autoscaling, nodePoolAutoConfig }: ClusterSpec): PoolSpec[] {
  const { serviceAccount, oauthScopes } = autoscaling?.autoprovisioningNodePoolDefaults ?? {};
  return MACHINE_TYPES.map((machineType, index) => ({
    name: index === 0 ? 'default-pool' : `pool-${index}`,
    config: {
      machineType,
      serviceAccount,
      oauthScopes,
      tags: nodePoolAutoConfig?.networkTags?.tags,
      reservationAffinity: { consumeReservationType: 'NO_RESERVATION' },
      shieldedInstanceConfig: { enableSecureBoot: true, enableIntegrityMonitoring: true },
    },
    autoscaling: { enabled: true, maxNodeCount: 1000 },
    maxPodsConstraint: { maxPodsPerNode: '32' },
  }));
}

export function checkAutopilot(spec: ClusterSpec, location: string, channel: Channel | undefined): void {
  if (!isAutopilot({ spec })) return;
  if (isZone(location)) throw invalid('Autopilot clusters must be regional clusters.');
  const { addonsConfig: addons = {} } = spec;
  const needs = {
    'a release channel': channel,
    'system logging': collects(spec.loggingConfig),
    'system monitoring': collects(spec.monitoringConfig),
    'Workload Identity': spec.workloadIdentityConfig?.workloadPool,
    'Dataplane V2': hasDataplaneV2(spec),
    'image streaming': spec.nodePoolDefaults?.nodeConfigDefaults?.gcfsConfig?.enabled,
    'node auto-provisioning': spec.autoscaling?.enableNodeAutoprovisioning,
    'the HttpLoadBalancing add-on': !addons.httpLoadBalancing?.disabled,
    'the HorizontalPodAutoscaling add-on': !addons.horizontalPodAutoscaling?.disabled,
    'the NodeLocalDNS add-on': addons.dnsCacheConfig?.enabled,
  };
  const [lacking] = Object.entries(needs).find(([, met]) => !met) ?? [];
  if (lacking) throw invalid(`Autopilot clusters cannot be without ${lacking}.`);
}
