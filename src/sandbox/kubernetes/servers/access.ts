// Stands in for IAM, which GKE also consults through an authentication and an authorization webhook.
import type { AutopilotPolicy, KubernetesHostOptions } from '../contract.js';

/** Bound to cluster-admin when a cluster starts. */
export const ADMINS = 'sandbox:admins';
const DEVELOPERS = 'sandbox:developers';

const BINDINGS: Record<string, string> = {
  clusterrolebindings: 'clusterRoleBindings',
  rolebindings: 'roleBindings',
};

export interface Review {
  spec: {
    token?: string;
    groups?: string[];
    resourceAttributes?: { verb: string; resource: string; namespace?: string };
  };
}

export function reviewToken({ spec }: Review, authenticate: KubernetesHostOptions['authenticate']): object {
  const account = authenticate(spec.token ?? '');
  if (!account) return { authenticated: false };
  const groups = account.admin ? [account.mayBindRoles ? ADMINS : DEVELOPERS] : [];
  return { authenticated: true, user: { username: account.user, groups } };
}

/** Autopilot overrules RBAC, so there the webhook is asked first. */
export function authorizationFlag(autopilot: AutopilotPolicy | undefined): string {
  return `--authorization-mode=${autopilot ? 'Webhook,RBAC' : 'RBAC,Webhook'}`;
}

export function reviewAccess({ spec }: Review, autopilot: AutopilotPolicy | undefined): object {
  const { verb = '', resource = '', namespace } = spec.resourceAttributes ?? {};
  if (autopilot && namespace === 'kube-system' && !['get', 'list', 'watch'].includes(verb)) {
    const reason = `GKE Warden authz [denied by managed-namespaces-limitation]: the namespace "${namespace}" is managed and the request's verb "${verb}" is denied`;
    return { allowed: false, denied: true, reason };
  }
  if (!spec.groups?.includes(DEVELOPERS)) return { allowed: false };
  const binding = BINDINGS[resource];
  if (!binding || !['create', 'update', 'patch'].includes(verb)) return { allowed: true };
  const permission = `container.${binding}.${verb === 'create' ? 'create' : 'update'}`;
  return { allowed: false, reason: `requires one of ["${permission}"] permission(s).` };
}
