// What an interrupted call does about its clusters in the seconds that it has, and what it says of them.

import { GketestError } from '../errors.js';
import type { Emit } from '../events.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { runOf } from '../model/labels.js';
import { commandFor, type Session } from '../model/session.js';
import { withDeadline } from '../process/wait.js';
import { deleteCluster } from '../rounds/deletion.js';
import { type Claim, describeHandover, type Handover } from './claims.js';
import { creationOf, type Holding } from './rollback.js';

/** A cancelled run exits within five seconds, and ending a gcloud call takes a moment too. */
const HURRY_MS = 3800;
/** Of that, reading and marking get all but what sending the delete takes. */
const BUDGET_MS = 3000;

/** Whether GKE took every delete in time. The machine may end with us, and the background process with it. */
export function hurryDeletes(outer: Session, claims: Claim[]): Promise<boolean> {
  const deadline = { timeoutMs: HURRY_MS, waitingFor: (): string => 'GKE to accept the delete' };
  return withDeadline(deadline, async (signal) => {
    // A step that is cut short here is no failure, so only warnings are shown.
    const emit: Emit = (event) => (event.type === 'warning' ? outer.emit(event) : undefined);
    const session = { ...outer, signal, interruption: signal, emit };
    const sent = await Promise.all(claims.map((claim) => sendDelete(session, claim)));
    return sent.length > 0 && sent.every(Boolean);
  }).catch(() => false);
}

async function sendDelete(session: Session, { place, run }: Claim): Promise<boolean> {
  let underWay = false;
  const mayDelete = (cluster: Cluster): boolean => {
    if (runOf(cluster) !== run) return false;
    underWay = cluster.status === 'STOPPING';
    return !underWay && cluster.status !== 'PROVISIONING';
  };
  const onAccepted = (): void => {
    underWay = true;
  };
  // What does not fit in before or after the delete is left to the background process.
  await deleteCluster(session, place, { mayDelete, onAccepted, wait: false, budgetMs: BUDGET_MS }).catch(
    () => {},
  );
  return underWay;
}

function named(places: Place[]): string {
  return places.map(({ name, location }) => `${name} in ${location}`).join(' and ');
}

export interface Cancellation {
  doomed: Place[];
  kept: Place[];
  sent: boolean;
  handover: Handover | undefined;
}

/** For a call whose clusters must go. */
export function cancelled(session: Session, { doomed, kept, sent, handover }: Cancellation): GketestError {
  let fate = kept.length > 0 ? `Cluster ${named(kept)} is kept.` : 'No cluster is left.';
  if (handover) {
    fate = sent
      ? `The delete was sent, and GKE is deleting cluster ${named(doomed)}. What it leaves is cleared by ${describeHandover(handover)}.`
      : `Deleting cluster ${named(doomed)} is handed to ${describeHandover(handover)}, which does it as soon as GKE allows.`;
  }
  const hints = [...(sent ? [] : doomed), ...kept].map((place) => commandFor(session, 'destroy', place));
  return new GketestError('interrupted', `Interrupted. ${fate}`, {
    hint: hints.length > 0 ? `To delete it yourself: ${hints.join('\n')}` : undefined,
  });
}

/** For a call whose clusters stay, so that it can be resumed. */
export function resumable(
  session: Session,
  holdings: Holding[],
  resumeArguments: string[] | undefined,
): GketestError {
  const left = holdings.filter((holding) => !['unsent', 'refused'].includes(creationOf(holding)));
  if (left.length === 0) return new GketestError('interrupted', 'Interrupted. Nothing was created.');
  const places = left.map(({ place }) => place);
  const fate = left.some((holding) => creationOf(holding) === 'sent') ? 'may exist' : 'is kept';
  const hints = places.map(
    (place) =>
      `Resume:  ${commandFor(session, 'deploy', place, resumeArguments)}\nDestroy: ${commandFor(session, 'destroy', place)}`,
  );
  const message = `Interrupted. Cluster ${named(places)} ${fate}, and GKE finishes what it has started.`;
  return new GketestError('interrupted', message, { hint: hints.join('\n') });
}
