// What the background process does about one claim. Nobody waits for it, so it is patient.

import { toGketestError } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import { emptyResult } from '../model/gc-report.js';
import { runOf } from '../model/labels.js';
import { leakError, leakOf, warnOfSpared } from '../model/leaks.js';
import type { Session } from '../model/session.js';
import { backoffMs, sleep } from '../process/wait.js';
import { deleteCluster } from '../rounds/deletion.js';
import { sweepOrphans } from '../rounds/sweep.js';
import type { Claim } from './claims.js';

/** A gcloud whose parent was killed goes on, and resends, for about this long at the most. */
const IN_FLIGHT_MS = 5 * 60_000;
/** About an hour of tries, or two minutes where the login or a permission is at fault. */
const RETRIES = 40;
const RETRIES_IF_REFUSED = 6;

/** Deletes the claimed cluster as soon as GKE allows, and says how it went. Throws `leaked` on giving up. */
export async function reap(session: Session, { place, run, inFlight }: Claim): Promise<string> {
  const { signal, emit } = session;
  const cluster = `Cluster ${place.name} in ${place.location}`;
  const lastLook = performance.now() + (inFlight ? IN_FLIGHT_MS : 0);
  let owner: 'us' | 'another' | undefined;
  const mayDelete = (found: Cluster): boolean => {
    owner = runOf(found) === run ? 'us' : 'another';
    return owner === 'us';
  };
  for (let looks = 0, failures = 0; ; ) {
    try {
      const { status } = await deleteCluster(session, place, { mayDelete });
      const isOver = owner !== undefined || performance.now() >= lastLook;
      if (status === 'absent' && isOver) await clearAfter(session, run);
      if (owner === 'us') return `${cluster} is deleted.`;
      if (owner === 'another') return `${cluster} was made by another call, and is left alone.`;
      if (isOver) return `${cluster} does not exist.`;
      if (looks === 0) emit({ type: 'note', message: `${cluster} is not there, but may yet be created.` });
      await sleep(backoffMs(looks++, 2000), signal);
    } catch (thrown) {
      signal.throwIfAborted();
      const { message, cause } = toGketestError(thrown);
      const { code } = toGketestError(cause ?? thrown);
      if (failures >= (code === 'environment' ? RETRIES_IF_REFUSED : RETRIES)) {
        throw leakOf(session, place, thrown);
      }
      emit({ type: 'warning', message: `${message}\nTrying again.` });
      await sleep(backoffMs(failures++, 2000, 120_000), signal);
    }
  }
}

/** The cluster may have gone before this process could look, after a delete that nobody saw through. */
async function clearAfter(session: Session, run: string): Promise<void> {
  const result = emptyResult();
  await sweepOrphans(session, { disks: true, run }, result);
  warnOfSpared(session, result.leftovers);
  if (result.failed.length > 0) throw leakError('Its cluster is gone, but this remains.', result.failed);
}
