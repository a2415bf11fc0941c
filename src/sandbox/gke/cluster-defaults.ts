// What GKE adds to a cluster that nobody asked for.
import type { ClusterSpec } from './schemas.js';
import { compareVersions } from './versions.js';

const MONITORED =
  'SYSTEM_COMPONENTS STORAGE HPA POD DAEMONSET DEPLOYMENT STATEFULSET CADVISOR KUBELET DCGM JOBSET';
const CLOSED_KUBELET_PORT = { nodeKubeletConfig: { insecureKubeletReadonlyPortEnabled: false } };

/** Cluster fields that are stored and described, but have no effect in the sandbox. */
export const INERT_CLUSTER_FIELDS = {
  anonymousAuthenticationConfig: { mode: 'ENABLED' },
  binaryAuthorization: {},
  clusterTelemetry: undefined,
  controlPlaneEgress: { mode: 'VIA_CONTROL_PLANE' },
  costManagementConfig: undefined,
  databaseEncryption: { state: 'DECRYPTED', currentState: 'CURRENT_STATE_DECRYPTED' },
  description: undefined,
  enterpriseConfig: { clusterTier: 'STANDARD' },
  legacyAbac: {},
  loggingService: undefined,
  monitoringService: undefined,
  nodeCreationConfig: { nodeCreationMode: 'VIA_KUBELET' },
  notificationConfig: { pubsub: {} },
  podAutoscaling: { hpaProfile: 'PERFORMANCE' },
  protectConfig: undefined,
  rbacBindingConfig: {
    enableInsecureBindingSystemAuthenticated: true,
    enableInsecureBindingSystemUnauthenticated: true,
  },
  securityPostureConfig: { mode: 'BASIC', vulnerabilityMode: 'VULNERABILITY_MODE_UNSPECIFIED' },
  shieldedNodes: { enabled: true },
  userManagedKeysConfig: {},
  verticalPodAutoscaling: undefined,
};

/** Each part of these messages that a request leaves out has a default of its own. */
export function withClusterDefaults(asked: ClusterSpec, version: string): ClusterSpec {
  const recent = compareVersions(version, '1.35') >= 0;
  return {
    ...INERT_CLUSTER_FIELDS,
    ...(recent && { anonymousAuthenticationConfig: { mode: 'LIMITED' } }),
    autopilot: {},
    ...asked,
    addonsConfig: {
      gcePersistentDiskCsiDriverConfig: { enabled: true },
      kubernetesDashboard: { disabled: true },
      networkPolicyConfig: { disabled: true },
      ...(recent && { dnsCacheConfig: { enabled: true }, nodeReadinessConfig: {} }),
      ...asked.addonsConfig,
    },
    loggingConfig: {
      componentConfig: { enableComponents: ['SYSTEM_COMPONENTS', 'WORKLOADS'] },
      ...asked.loggingConfig,
    },
    monitoringConfig: {
      advancedDatapathObservabilityConfig: {},
      componentConfig: { enableComponents: MONITORED.split(' ') },
      managedPrometheusConfig: { enabled: true },
      ...asked.monitoringConfig,
    },
    defaultMaxPodsConstraint: { maxPodsPerNode: '110', ...asked.defaultMaxPodsConstraint },
    nodePoolAutoConfig: { ...CLOSED_KUBELET_PORT, ...asked.nodePoolAutoConfig },
    nodePoolDefaults: {
      nodeConfigDefaults: {
        loggingConfig: { variantConfig: { variant: 'DEFAULT' } },
        ...CLOSED_KUBELET_PORT,
        ...asked.nodePoolDefaults?.nodeConfigDefaults,
      },
    },
  };
}
