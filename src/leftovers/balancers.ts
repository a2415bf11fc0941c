// GKE removes a load balancer reliably only when its Service or Ingress is deleted while the cluster lives.
import { messageOf } from '../errors.js';
import { step } from '../events.js';
import type { PlannedStep } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { poll, withDeadline } from '../process/wait.js';
import { type Balancer, balancersIn, type Inventory, readItems } from './inventory.js';

/** GKE's controllers hold an object with these until its cloud resources are gone. Others are not waited for. */
const CLOUD_FINALIZER =
  /^(service\.kubernetes\.io\/load-balancer-cleanup|gke\.networking\.io\/|networking\.gke\.io\/)/;
const RELEASE_TIMEOUT_MS = 3 * 60_000;

/** One step for each namespace. */
export function balancerSteps(balancers: Balancer[]): PlannedStep[] {
  return [...new Set(balancers.map(({ namespace }) => namespace))].map((namespace) => {
    const objects = balancers.filter((each) => each.namespace === namespace).map(objectName);
    return {
      description: `Delete ${objects.join(', ')} in namespace ${namespace}`,
      command: [
        'kubectl',
        'delete',
        ...objects,
        `--namespace=${namespace}`,
        '--ignore-not-found',
        '--wait=false',
      ],
    };
  });
}

/** A failure is only a warning: the cluster is deleted all the same, and what remains is listed afterwards. */
export async function removeBalancers(
  session: Session,
  { kube, balancers }: Inventory,
  { timeoutMs, wait }: { timeoutMs: number; wait: boolean },
): Promise<void> {
  const waitingFor = (): string => 'the Kubernetes API';
  const send = (signal: AbortSignal): Promise<string[]> =>
    Promise.all(
      balancerSteps(balancers).map(({ command }) => kube.kubectl(command.slice(1), { signal, retry: true })),
    );
  const held = async (outer: AbortSignal): Promise<string | undefined> => {
    const items = await withDeadline({ timeoutMs, signal: outer, waitingFor }, (signal) =>
      readItems(kube, signal),
    );
    // An operator may make a Service again at once. Waiting would not help with that one.
    const left = balancersIn(items).filter(
      ({ uid, finalizers }) =>
        balancers.some((each) => each.uid === uid) && finalizers.some((name) => CLOUD_FINALIZER.test(name)),
    );
    return left.map(objectName).join(', ') || undefined;
  };
  const { signal } = session;
  await step(session.emit, 'Delete load balancers', async (progress) => {
    await withDeadline({ timeoutMs, signal, waitingFor }, send);
    const what = 'GKE to release them';
    if (wait) await poll({ what, timeoutMs: RELEASE_TIMEOUT_MS, signal, progress }, held);
  }).catch((error: unknown) => {
    signal.throwIfAborted();
    session.emit({ type: 'warning', message: `Load balancers may be left behind: ${messageOf(error)}` });
  });
}

function objectName({ kind, name }: Balancer): string {
  return `${kind}/${name}`;
}
