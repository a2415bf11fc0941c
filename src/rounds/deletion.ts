// Deletes one cluster with what it would leave behind. Every path that deletes a cluster comes through here.
import { GketestError } from '../errors.js';
import type { Fates } from '../execute/runner.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { removeCredentials } from '../kube/credentials.js';
import type { Belongings } from '../model/belongings.js';
import { isSameCluster, runOf } from '../model/labels.js';
import { leakOf, warnOfSpared } from '../model/leaks.js';
import type { DestroyResult, Leftovers } from '../model/reports.js';
import { commandFor, planContext, refOf, type Session } from '../model/session.js';
import { observeAfterDelete, observeBelongings } from '../observe/belongings.js';
import { type DeletionPlan, type Doom, deleteSteps, planDeletion } from '../plan/deletion.js';
import type { Plan } from '../plan/step.js';
import { withDeadline, withScope } from '../process/wait.js';
import { announceCollection } from './collection.js';
import { Doomed, Reprieve } from './doomed.js';
import { Ledger } from './ledger.js';
import { sweep } from './sweep.js';

export interface Deletion extends Doom {
  /** Sees a fresh read of the cluster before any change and every resend. Once it says no, the status is `absent`. */
  mayDelete?: ((cluster: Cluster) => boolean) | undefined;
  /** For a caller with seconds to live. If reading and marking take longer, it throws and the delete is not sent. */
  budgetMs?: number | undefined;
  /** The cluster is deleted for its expiry, which somebody may be moving. */
  expired?: boolean;
  /** Told when GKE has accepted the delete. */
  onAccepted?: (() => void) | undefined;
  /** Filled in for a caller that shows it. Without it, what remains is told in warnings. */
  leftovers?: Leftovers | undefined;
}

/** How often a delete is sent that GKE accepts and then fails. */
const SENDS = 3;

/** Given a cluster's record, it deletes no later one of that name. Any failure is a leak. */
export async function deleteCluster(
  session: Session,
  known: Cluster | Place,
  deletion: Deletion,
): Promise<DestroyResult> {
  const { name, location } = known;
  const ledger = new Ledger(deletion.leftovers);
  const { leftovers } = ledger;
  try {
    const doomed = new Doomed(known, deletion.mayDelete);
    const status = await withScope(session.signal, ({ signal }) =>
      demolish({ ...session, signal }, doomed, deletion, ledger),
    );
    return { name, status, ...(leftovers.deleted.length + leftovers.spared.length > 0 && { leftovers }) };
  } catch (error) {
    if (error instanceof Reprieve) return { name, status: 'absent' };
    if (!session.interruption.aborted) throw leakOf(session, known, error);
    if (error !== session.interruption.reason) throw error;
    const hint = commandFor(session, 'destroy', known);
    throw new GketestError('interrupted', `Interrupted. Cluster ${name} in ${location} may still exist.`, {
      hint,
    });
  } finally {
    if (!deletion.leftovers) warnOfSpared(session, leftovers);
  }
}

/** Deletes the cluster if the call `run` created it. */
export function destroyOwn(session: Session, { name, location }: Place, run: string): Promise<DestroyResult> {
  return deleteCluster(session, { name, location }, { mayDelete: (cluster) => runOf(cluster) === run });
}

export async function forget(session: Session, place: Place): Promise<void> {
  if (!session.rehearsal)
    await removeCredentials(session.site, refOf(session, place), session.userKubeconfig);
}

async function demolish(
  session: Session,
  doomed: Doomed,
  deletion: Deletion,
  ledger: Ledger,
): Promise<DestroyResult['status']> {
  const waitingFor = (): string => 'its volumes to be read and its disks marked';
  const budget = {
    timeoutMs: deletion.budgetMs ?? Number.POSITIVE_INFINITY,
    signal: session.signal,
    waitingFor,
  };
  const plan = await withDeadline(budget, (signal) =>
    prepare({ ...session, signal }, doomed, deletion, ledger),
  );
  const after = plan && (await send(session, doomed, plan, deletion, ledger));
  if (!after?.successor) await forget(session, doomed.place);
  if (!plan || !after) return 'absent';
  await sweep(session, after, plan.verdicts, deletion, ledger);
  return deletion.wait === false ? 'deleting' : 'deleted';
}

/** Does what needs the cluster alive: it releases Services and marks disks. Nothing if it is gone already. */
async function prepare(
  session: Session,
  doomed: Doomed,
  deletion: Deletion,
  ledger: Ledger,
): Promise<DeletionPlan | undefined> {
  const hurried = deletion.budgetMs !== undefined;
  const seen = await observeBelongings(
    session,
    doomed.current(session),
    hurried ? undefined : () => doomed.read(session),
  );
  if (!seen) return undefined;
  const plan = planDeletion(planContext(session, doomed.place), seen, deletion);
  const mayRelease =
    !deletion.expired || plan.release.length === 0 || (await announceCollection(session, doomed));
  const steps = [
    ...plan.release.filter(({ kind }) => mayRelease && !(hurried && kind === 'release')),
    ...plan.marks,
  ];
  if (steps.length > 0 && (await doomed.current(session))) await ledger.execute(session, { steps });
  return plan;
}

/** Sends the delete until the cluster is gone, and gives what there is then. */
async function send(
  session: Session,
  doomed: Doomed,
  plan: DeletionPlan,
  deletion: Deletion,
  ledger: Ledger,
): Promise<Belongings> {
  const { wait = true, budgetMs, onAccepted } = deletion;
  const planFor = (cluster: Cluster | undefined): Plan => ({
    steps: [
      ...(cluster ? deleteSteps(planContext(session, cluster), cluster, wait) : []),
      ...ledger.untried(plan.following),
    ],
  });
  const replan = async (inner: Session): Promise<Plan> => planFor(await doomed.read(inner));
  for (
    let sends = 1, cluster = await doomed.current(session, budgetMs);
    ;
    cluster = await doomed.read(session), sends++
  ) {
    const fates: Fates = new Map();
    const failure = await ledger
      .execute(session, planFor(cluster), { replan, fates, onAccepted })
      .catch((error: unknown) => {
        if (!wait || session.signal.aborted || fates.get('delete')?.stage !== 'accepted') throw error;
        return error;
      });
    if (!wait || session.rehearsal) return plan.seen;
    const after = await observeAfterDelete(session, plan.seen);
    if (!after.successor || !isSameCluster(after.successor, after.cluster)) return after;
    if (sends === SENDS)
      throw failure ?? `GKE ended the delete, but it is still there (${after.successor.status}).`;
  }
}
