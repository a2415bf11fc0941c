// Two of the pods that GKE runs on every node, so that no node is ever as empty as a test may assume.
import type { KubeObject, PodSpec } from '../api/objects.js';

function systemSpec(name: string, requests: Record<string, string>): PodSpec {
  const spec = {
    hostNetwork: true,
    priorityClassName: 'system-node-critical',
    tolerations: [{ operator: 'Exists' }],
    containers: [{ name, image: `gke.gcr.io/${name}:sandbox`, resources: { requests } }],
  };
  return spec;
}

const DISK_DRIVER = systemSpec('gce-pd-driver', { cpu: '10m', memory: '20Mi' });
const KUBE_PROXY = systemSpec('kube-proxy', { cpu: '100m' });
const labels = { 'k8s-app': 'gcp-compute-persistent-disk-csi-driver' };

/** System pods cost more to simulate than their nodes, so further nodes go without, and get a label. */
export const NODES_WITH_SYSTEM_PODS = 100;
export const BARE = 'sandbox.gketest/no-system-pods';
const nodeSelectorTerms = [{ matchExpressions: [{ key: BARE, operator: 'DoesNotExist' }] }];
const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };

export const SYSTEM_PODS = [DISK_DRIVER, KUBE_PROXY];

export const MANAGED_BY_GKE = 'addonmanager.kubernetes.io/mode';

export const SYSTEM_DAEMON_SET = {
  metadata: { name: 'pdcsi-node', labels: { ...labels, [MANAGED_BY_GKE]: 'Reconcile' } },
  spec: {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { ...DISK_DRIVER, affinity } },
  },
};

/** The API's image of a node's static kube-proxy pod. */
export function mirrorPod({ metadata: { name, uid } }: KubeObject): object {
  return {
    metadata: {
      name: `kube-proxy-${name}`,
      labels: { component: 'kube-proxy', tier: 'node' },
      annotations: { 'kubernetes.io/config.mirror': uid, 'kubernetes.io/config.source': 'file' },
      ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name, uid, controller: true }],
    },
    spec: { ...KUBE_PROXY, nodeName: name },
  };
}

const dnsLabels = { 'k8s-app': 'kube-dns' };
/** Pods with this label get no node made for them. */
export const IDLE_LABEL = 'sandbox.gketest/adds-no-node';

/** Autopilot's system pods stay Pending until a workload has brought a node. */
export const IDLE_DEPLOYMENT = {
  metadata: { name: 'kube-dns', labels: { ...dnsLabels, [MANAGED_BY_GKE]: 'Reconcile' } },
  spec: {
    selector: { matchLabels: dnsLabels },
    template: {
      metadata: { labels: { ...dnsLabels, [IDLE_LABEL]: 'true' } },
      spec: { containers: [{ name: 'kubedns', image: 'gke.gcr.io/kube-dns:sandbox' }] },
    },
  },
};
