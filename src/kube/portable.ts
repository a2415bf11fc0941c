// A kubeconfig that needs no gcloud: it holds a token of a service account in the cluster.
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../process/replace-file.js';
import { clusterFolder } from './cluster-folder.js';
import { storedEntry } from './credentials.js';
import { withCluster } from './kubeconfig/merge.js';
import type { ClusterRef, Site } from './site.js';

const RBAC = 'rbac.authorization.k8s.io';

/** Autopilot refuses writes to kube-system. */
export const ACCOUNT = { namespace: 'gketest-system', name: 'portable' };

export const ACCOUNT_MANIFEST = JSON.stringify({
  apiVersion: 'v1',
  kind: 'List',
  items: [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: ACCOUNT.namespace } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: ACCOUNT, automountServiceAccountToken: false },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name: 'gketest-portable' },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', ...ACCOUNT }],
    },
  ],
});

export function portableKubeconfig(site: Site, ref: ClusterRef): string {
  return join(clusterFolder(site, ref), 'portable.kubeconfig');
}

export function writePortable(site: Site, ref: ClusterRef, token: string): void {
  const path = portableKubeconfig(site, ref);
  // A file keeps its mode when it is replaced, and this one may have been opened up for a container.
  if (existsSync(path)) chmodSync(path, 0o600);
  const config = withCluster({}, { ...storedEntry(site, ref), user: { token } });
  replaceFile(path, `${JSON.stringify(config, null, 2)}\n`);
}
