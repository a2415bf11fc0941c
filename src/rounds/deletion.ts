// Deletes one cluster with what it would leave behind. Every path that deletes a cluster comes through here.
import { GketestError } from '../errors.js';
import type { Fates } from '../execute/runner.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { removeCredentials } from '../kube/credentials.js';
import type { Belongings } from '../model/belongings.js';
import { isSameCluster, runOf } from '../model/labels.js';
import { leakOf, orphansCommand, warnOfSpared } from '../model/leaks.js';
import type { DestroyResult, Leftovers } from '../model/reports.js';
import { commandFor, planContext, refOf, type Session } from '../model/session.js';
import { observeAfterDelete, observeBelongings, withFreshMarks } from '../observe/belongings.js';
import { type DeletionPlan, type Doom, deleteSteps, planDeletion } from '../plan/deletion.js';
import type { Verdict } from '../plan/disk-rule.js';
import { planDisks } from '../plan/disks.js';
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
  /** The project's disks, if the caller has just begun to list them. */
  disks?: Promise<Belongings['disks']> | undefined;
}

interface Job extends Deletion {
  doomed: Doomed;
  ledger: Ledger;
  /** The cluster's disks, from when the delete may be sent until the sweep accounts for them. */
  unswept?: Verdict[];
  hasRules?: boolean;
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
  const job: Job = { ...deletion, doomed: new Doomed(known, deletion.mayDelete), ledger };
  try {
    const status = await withScope(session.signal, ({ signal }) => demolish({ ...session, signal }, job));
    return { name, status, ...(leftovers.deleted.length + leftovers.spared.length > 0 && { leftovers }) };
  } catch (error) {
    if (error instanceof Reprieve) return { name, status: 'absent' };
    // The cluster may go all the same, and a second destroy then finds nothing of it.
    const { spared } = planDisks(session.gcloud.scope, job.unswept ?? [], { wait: false });
    leftovers.spared.push(...spared);
    const flags = [...(deletion.keepDisks ? ['--keep-disks'] : []), ...(session.force ? ['--force'] : [])];
    const hint = [
      commandFor(session, 'destroy', known, flags),
      ...(job.hasRules || job.unswept?.some(({ is }) => is === 'disposable')
        ? [orphansCommand(session)]
        : []),
    ].join('\n');
    if (!session.interruption.aborted) throw leakOf(session, known, error, hint);
    if (error !== session.interruption.reason) throw error;
    const message = `Interrupted. Cluster ${name} in ${location} may still exist.`;
    throw new GketestError('interrupted', message, { hint });
  } finally {
    if (!deletion.leftovers) warnOfSpared(session, leftovers);
  }
}

/** Deletes the cluster if its `gketest-run` is `run`. No two members of a group or of a stock share one. */
export function destroyOwn(session: Session, { name, location }: Place, run: string): Promise<DestroyResult> {
  const mayDelete = (cluster: Cluster): boolean => runOf(cluster) === run;
  return deleteCluster(session, { name, location }, { mayDelete, markFirst: true });
}

export async function forget(session: Session, place: Place): Promise<void> {
  if (!session.rehearsal)
    await removeCredentials(session.site, refOf(session, place), session.userKubeconfig);
}

async function demolish(session: Session, job: Job): Promise<DestroyResult['status']> {
  const { doomed, ledger, wait = true } = job;
  const budget = {
    timeoutMs: job.budgetMs ?? Number.POSITIVE_INFINITY,
    signal: session.signal,
    waitingFor: (): string => 'its volumes to be read and its disks marked',
  };
  let plan = await withDeadline(budget, (signal) => prepare({ ...session, signal }, job));
  if (!plan) return forget(session, doomed.place).then(() => 'absent');
  let after: Belongings | undefined;
  for (let sends = 1; ; sends++) {
    job.unswept = plan.verdicts;
    job.hasRules = plan.following.some((step) => step.kind === 'compute' && step.removes !== undefined);
    const failure = await send(session, job, plan);
    if (!wait || session.rehearsal) break;
    after = await observeAfterDelete(session, plan.seen);
    if (!after.successor || !isSameCluster(after.successor, after.cluster)) break;
    if (sends === SENDS)
      throw failure ?? `GKE ended the delete, but it is still there (${after.successor.status}).`;
    await doomed.read(session);
    // Somebody else's delete has failed, so the volumes can be read after all.
    if (plan.seen.cluster.status === 'STOPPING')
      plan = (await prepare(session, { ...job, disks: undefined })) ?? plan;
  }
  if (!after?.successor) await forget(session, doomed.place);
  job.unswept = [];
  await sweep(session, plan, after, job, ledger);
  return wait ? 'deleted' : 'deleting';
}

/** Does what needs the cluster alive: it releases Services and marks disks. Nothing if it is gone already. */
async function prepare(session: Session, job: Job): Promise<DeletionPlan | undefined> {
  const { doomed, ledger, disks } = job;
  const hurried = job.budgetMs !== undefined;
  const since = performance.now();
  const readAgain = hurried ? undefined : () => doomed.read(session);
  const seen = await observeBelongings(session, doomed.current(session), { disks, readAgain });
  if (!seen) return undefined;
  const mayRelease =
    !job.expired || !seen.inventory?.balancers.length || (await announceCollection(session, doomed));
  const fresh = await withFreshMarks(session, seen, since);
  const plan = planDeletion(planContext(session, doomed.place), fresh, job);
  const release = plan.release.filter(({ kind }) => mayRelease && !(hurried && kind === 'release'));
  const steps = [...release, ...plan.marks];
  if (steps.length > 0 && (await doomed.current(session))) await ledger.execute(session, { steps });
  return plan;
}

/** Sends the delete, unless one is under way. Gives the failure of one that GKE had accepted, and throws any other. */
async function send(session: Session, job: Job, plan: DeletionPlan): Promise<unknown> {
  const { doomed, ledger, wait = true, budgetMs, onAccepted } = job;
  const planFor = (cluster: Cluster | undefined): Plan => ({
    steps: [
      ...(cluster ? deleteSteps(planContext(session, cluster), cluster, wait) : []),
      ...ledger.untried(plan.following),
    ],
  });
  const replan = async (inner: Session): Promise<Plan> => planFor(await doomed.read(inner));
  const fates: Fates = new Map();
  const first = planFor(await doomed.current(session, budgetMs));
  return ledger.execute(session, first, { replan, fates, onAccepted }).catch((error: unknown) => {
    if (!wait || session.signal.aborted || fates.get('delete')?.stage !== 'accepted') throw error;
    return error;
  });
}
