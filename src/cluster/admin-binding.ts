import { step } from '../events.js';
import type { Kube } from '../kube/kube.js';
import { KubeError } from '../kube/kube-error.js';
import type { PlannedStep } from '../model/reports.js';
import { deadlineMs, type Session } from '../model/session.js';
import { poll } from '../process/wait.js';

const NAME = 'cluster-admin-binding';
const RBAC = 'rbac.authorization.k8s.io';
const BINDINGS = `/apis/${RBAC}/v1/clusterrolebindings`;

interface Binding {
  subjects?: { kind: string; name: string; apiGroup?: string }[];
}

/** The write that would add the account to the binding, or nothing if it is there. */
async function missingWrite(
  session: Session,
  kube: Kube,
  signal: AbortSignal,
): Promise<{ args: string[]; input: string } | undefined> {
  const binding = await kube.get<Binding>(`${BINDINGS}/${NAME}`, { signal }).catch((error: unknown) => {
    if (error instanceof KubeError && error.kind === 'not-found') return undefined;
    throw error;
  });
  const subjects = binding?.subjects ?? [];
  const isBound = (user: string | undefined): boolean =>
    subjects.some(({ kind, name }) => kind === 'User' && name === user);
  if (isBound(session.account)) return undefined;
  const user = await whoAmI(kube, signal);
  if (isBound(user)) return undefined;
  const input = JSON.stringify({
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: NAME },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
    // A binding that was read keeps its resourceVersion, so a write beside ours is not lost.
    ...binding,
    subjects: [...subjects, { apiGroup: RBAC, kind: 'User', name: user }],
  });
  const args = binding ? ['replace', '--raw', `${BINDINGS}/${NAME}`] : ['create', '--raw', BINDINGS];
  return { args: [...args, '-f', '-'], input };
}

/** With impersonation or a federated identity, the API server's name for us is not gcloud's account. */
async function whoAmI(kube: Kube, signal: AbortSignal): Promise<string> {
  const input = JSON.stringify({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' });
  const args = ['create', '--raw', '/apis/authentication.k8s.io/v1/selfsubjectreviews', '-f', '-'];
  return JSON.parse(await kube.kubectl(args, { signal, input, retry: true })).status.userInfo.username;
}

export async function bindAdmin(session: Session, kube: Kube): Promise<void> {
  const { emit, signal } = session;
  const attempt = async (inner: AbortSignal): Promise<string | undefined> => {
    try {
      const write = await missingWrite(session, kube, inner);
      if (write) await kube.kubectl(write.args, { signal: inner, input: write.input });
      return undefined;
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      if (['exists', 'conflict'].includes(error.kind)) return 'somebody else changed the binding';
      if (['unreachable', 'transient'].includes(error.kind)) return 'the Kubernetes API does not answer';
      if (error.kind !== 'forbidden') throw error;
      const message = `The account may not create role bindings, so it was not added to ${NAME}. That takes roles/container.admin.`;
      emit({ type: 'warning', message });
      return undefined;
    }
  };
  await step(emit, 'Bind the account to cluster-admin', (progress) =>
    poll({ what: NAME, timeoutMs: deadlineMs(session, 20), signal, progress }, attempt),
  );
}

/** Without `kube` there is no cluster yet. */
export async function planAdminBinding(session: Session, kube: Kube | undefined): Promise<PlannedStep[]> {
  const forbidden = (error: unknown): undefined => {
    if (!(error instanceof KubeError) || error.kind !== 'forbidden') throw error;
  };
  const write = kube && (await missingWrite(session, kube, session.signal).catch(forbidden));
  if (kube && !write) return [];
  const command = ['kubectl', ...(write?.args ?? ['create', '--raw', BINDINGS, '-f', '-'])];
  return [{ description: `Add the account to ${NAME}`, command }];
}
