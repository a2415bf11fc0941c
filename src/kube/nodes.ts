import type { Kube } from './kube.js';

export interface NodeState {
  name: string;
  uid: string;
  pool: string;
  zone: string;
  /** The kubelet's, as GKE spells it: without the v. */
  version: string;
  ready: boolean;
  /** Not cordoned, and rid of the taints that linger for a moment after it turns Ready. */
  schedulable: boolean;
  cordoned: boolean;
  providerId: string;
  createdAt: string;
}

interface ApiNode {
  metadata: { name: string; uid: string; creationTimestamp: string; labels?: Record<string, string> };
  spec?: { unschedulable?: boolean; providerID?: string; taints?: { key: string }[] };
  status?: { conditions?: { type: string; status: string }[]; nodeInfo?: { kubeletVersion?: string } };
}

const NOT_READY_TAINTS = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];

export async function listNodes(
  kube: Kube,
  signal: AbortSignal | undefined,
  { once }: { once?: boolean | undefined } = {},
): Promise<NodeState[]> {
  const { items } = await kube.get<{ items: ApiNode[] | null }>('/api/v1/nodes', { signal, once });
  return (items ?? []).map(({ metadata, spec, status }) => ({
    name: metadata.name,
    uid: metadata.uid,
    pool: metadata.labels?.['cloud.google.com/gke-nodepool'] ?? '',
    zone: metadata.labels?.['topology.kubernetes.io/zone'] ?? '',
    version: (status?.nodeInfo?.kubeletVersion ?? '').replace(/^v/, ''),
    ready: status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false,
    schedulable: !spec?.unschedulable && !spec?.taints?.some(({ key }) => NOT_READY_TAINTS.includes(key)),
    cordoned: spec?.unschedulable ?? false,
    providerId: spec?.providerID ?? '',
    createdAt: metadata.creationTimestamp,
  }));
}
