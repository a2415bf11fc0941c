// Stands in for IAM, which GKE also consults through an authentication and an authorization webhook.
import type { KubernetesHostOptions } from '../contract.js';

/** Bound to cluster-admin when a cluster starts. */
export const ADMINS = 'sandbox:admins';
const DEVELOPERS = 'sandbox:developers';

const BINDINGS: Record<string, string> = {
  clusterrolebindings: 'clusterRoleBindings',
  rolebindings: 'roleBindings',
};

export interface Review {
  spec: { token?: string; groups?: string[]; resourceAttributes?: { verb: string; resource: string } };
}

export function reviewToken({ spec }: Review, authenticate: KubernetesHostOptions['authenticate']): object {
  const account = authenticate(spec.token ?? '');
  if (!account) return { authenticated: false };
  const groups = account.admin ? [account.mayBindRoles ? ADMINS : DEVELOPERS] : [];
  return { authenticated: true, user: { username: account.user, groups } };
}

/** Asked only about what RBAC has not allowed. */
export function reviewAccess({ spec }: Review): object {
  if (!spec.groups?.includes(DEVELOPERS)) return { allowed: false };
  const { verb = '', resource = '' } = spec.resourceAttributes ?? {};
  const binding = BINDINGS[resource];
  if (!binding || !['create', 'update', 'patch'].includes(verb)) return { allowed: true };
  const permission = `container.${binding}.${verb === 'create' ? 'create' : 'update'}`;
  return { allowed: false, reason: `requires one of ["${permission}"] permission(s).` };
}
