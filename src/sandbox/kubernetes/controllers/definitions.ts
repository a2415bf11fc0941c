// The custom resources that GKE defines. Only their names and required fields are GKE's, and nothing acts on them.
import type { Api } from '../api/client.js';
import { MANAGED_BY_GKE } from '../nodes/system-pods.js';

const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

interface Definition {
  group: string;
  kind: string;
  scope: 'Cluster' | 'Namespaced';
  required: string[];
}

const snapshots = 'snapshot.storage.k8s.io';
export const SNAPSHOTS: Definition[] = [
  { group: snapshots, kind: 'VolumeSnapshot', scope: 'Namespaced', required: ['spec'] },
  { group: snapshots, kind: 'VolumeSnapshotContent', scope: 'Cluster', required: ['spec'] },
  { group: snapshots, kind: 'VolumeSnapshotClass', scope: 'Cluster', required: ['driver', 'deletionPolicy'] },
];

const gateways = 'gateway.networking.k8s.io';
export const GATEWAY_API: Definition[] = [
  { group: gateways, kind: 'GatewayClass', scope: 'Cluster', required: ['spec'] },
  { group: gateways, kind: 'Gateway', scope: 'Namespaced', required: ['spec'] },
  { group: gateways, kind: 'HTTPRoute', scope: 'Namespaced', required: ['spec'] },
];

async function defineOne(api: Api, { group, kind, scope, required }: Definition): Promise<void> {
  const plural = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
  const name = `${plural}.${group}`;
  const openAPIV3Schema = { type: 'object', required, 'x-kubernetes-preserve-unknown-fields': true };
  await api.create(DEFINITIONS, {
    metadata: {
      name,
      labels: { [MANAGED_BY_GKE]: 'Reconcile' },
      // Kubernetes asks this of every group under k8s.io.
      annotations: { 'api-approved.kubernetes.io': 'unapproved, a stand-in' },
    },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  });
}

export async function define(api: Api, definitions: Definition[]): Promise<void> {
  await Promise.all(definitions.map((definition) => defineOne(api, definition)));
}
