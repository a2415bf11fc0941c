// Undoes what a failed call has done to one cluster, going by the fates of its steps.

import { GketestError, messageOf, toGketestError } from '../errors.js';
import { execute, mayHaveHappened } from '../execute/execute.js';
import type { Fates, Stage } from '../execute/runner.js';
import type { Place } from '../gcloud/clusters.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import { runOf } from '../model/labels.js';
import { commandFor, planContext, type Session } from '../model/session.js';
import { candidates, lookFor } from '../observe/find.js';
import { waitOutOperations } from '../observe/idle.js';
import { deletePoolStep } from '../plan/pool/steps.js';
import type { GkeStep, Plan } from '../plan/step.js';
import { shellLine } from '../process/quote.js';
import { destroyOwn } from '../rounds/deletion.js';

/** A cluster that a call works on. */
export interface Holding {
  place: Place;
  /** Its `gketest-run`, if the call owns it. A cluster that it merely found has none. */
  run: string | undefined;
  fates: Fates;
  /** Pools that an earlier call asked for on this one's behalf. */
  pools?: string[];
  /** Why deleting it has failed already. */
  leak?: GketestError;
}

/** How far the request that creates the cluster has got. */
export function creationOf({ fates }: Holding): Stage {
  return fates.get('create')?.stage ?? 'done';
}

/** Gives the leak, if something may remain. */
export async function rollBack(
  session: Session,
  holding: Holding,
  cause: GketestError,
): Promise<GketestError | undefined> {
  const { place, run } = holding;
  if (holding.leak) return holding.leak;
  if (!run) return deleteBrokenPools(session, holding);
  const stage = creationOf(holding);
  if (stage === 'unsent') return undefined;
  try {
    const { status } = await destroyOwn(session, place, run);
    if (status !== 'absent' || stage !== 'sent') return undefined;
    const message = `GKE gave no answer, and may yet create cluster ${place.name} in ${place.location}.`;
    return new GketestError('leaked', message, { hint: commandFor(session, 'destroy', place) });
  } catch (error) {
    return stage === 'refused' && (await wasNeverMade(session, holding, cause))
      ? undefined
      : toGketestError(error);
  }
}

/** gcloud reads the cluster once GKE has accepted it, so a failed create may have made one all the same. */
async function wasNeverMade(
  session: Session,
  { place, run }: Holding,
  cause: GketestError,
): Promise<boolean> {
  return candidates(session, { name: place.name }).then(
    (clusters) => !clusters.some((cluster) => cluster.location === place.location && runOf(cluster) === run),
    // What refuses every call, such as a missing login or a wrong project, has refused the create too.
    () => !isGcloudError(cause, 'other', 'token-away', 'absent'),
  );
}

/** A failed creation may leave part of a pool, whose machines are billed. */
async function deleteBrokenPools(
  session: Session,
  { place, fates, pools = [] }: Holding,
): Promise<GketestError | undefined> {
  const made = [...fates.values()]
    .filter(mayHaveHappened)
    .flatMap(({ step }) =>
      step.kind === 'gke' && step.operationTypes.includes('CREATE_NODE_POOL') ? (step.pool ?? []) : [],
    );
  const names = [...pools, ...made];
  if (names.length === 0) return undefined;
  const stepFor = (name: string): GkeStep =>
    deletePoolStep(planContext(session, place), name, 'whose creation failed');
  const replan = async (inner: Session): Promise<Plan> => {
    const live = (await lookFor(inner, place)).cluster?.nodePools ?? [];
    return {
      steps: live
        .filter(({ name, status }) => status === 'ERROR' && names.includes(name))
        .map(({ name }) => stepFor(name)),
    };
  };
  try {
    await waitOutOperations(session, place);
    await execute(session, await replan(session), { replan });
    return undefined;
  } catch (cause) {
    const hint = names.map((name) => shellLine(stepFor(name).command)).join('\n');
    const message = `What is left of new pools could not be deleted: ${messageOf(cause)}`;
    return new GketestError('leaked', message, { hint, cause });
  }
}

/** A leak outranks the failure that led to it. */
export function withLeaks(error: GketestError, leaks: GketestError[]): GketestError {
  if (leaks.length === 0) return error;
  return new GketestError('leaked', [error, ...leaks].map(({ message }) => message).join('\n'), {
    hint: leaks.map(({ hint }) => hint).join('\n'),
    cause: error,
  });
}
