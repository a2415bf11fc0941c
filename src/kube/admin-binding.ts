import type { Kube } from './kube.js';
import { KubeError } from './kube-error.js';

export const BINDING = 'cluster-admin-binding';
const RBAC = 'rbac.authorization.k8s.io';
const BINDINGS = `/apis/${RBAC}/v1/clusterrolebindings`;
export const CREATE_BINDING = ['create', '--raw', BINDINGS, '-f', '-'];

interface Binding {
  subjects?: { kind: string; name: string; apiGroup?: string }[];
}

/** The kubectl call that would add the account to the binding, or nothing if it is there. */
export async function bindingWrite(
  kube: Kube,
  account: string | undefined,
  signal: AbortSignal,
): Promise<{ args: string[]; input: string } | undefined> {
  const path = `${BINDINGS}/${BINDING}`;
  const binding = await kube.get<Binding>(path, { signal }).catch((error: unknown) => {
    if (error instanceof KubeError && error.kind === 'not-found') return undefined;
    throw error;
  });
  const subjects = binding?.subjects ?? [];
  const isBound = (user: string | undefined): boolean =>
    subjects.some(({ kind, name }) => kind === 'User' && name === user);
  if (isBound(account)) return undefined;
  const user = await whoAmI(kube, signal);
  if (isBound(user)) return undefined;
  const input = JSON.stringify({
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: BINDING },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
    // A binding that was read keeps its resourceVersion, so a write beside ours is not lost.
    ...binding,
    subjects: [...subjects, { apiGroup: RBAC, kind: 'User', name: user }],
  });
  return { args: binding ? ['replace', '--raw', path, '-f', '-'] : CREATE_BINDING, input };
}

/** With impersonation or a federated identity, the API server's name for us is not gcloud's account. */
async function whoAmI(kube: Kube, signal: AbortSignal): Promise<string> {
  const input = JSON.stringify({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' });
  const args = ['create', '--raw', '/apis/authentication.k8s.io/v1/selfsubjectreviews', '-f', '-'];
  return JSON.parse(await kube.kubectl(args, { signal, input, retry: true })).status.userInfo.username;
}
