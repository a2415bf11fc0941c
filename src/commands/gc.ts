// Destroys expired clusters, and what clusters that are gone have left. All that it knows comes from the cloud.
import PQueue from 'p-queue';
import { GketestError, messageOf, toGketestError } from '../errors.js';
import { listClusters } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { readGoogleTime } from '../gcloud/time.js';
import { emptyResult, type GcRequest, type GcResult } from '../model/gc-report.js';
import { expiryOf, isExpired, isGketests, isSameCluster, LABEL } from '../model/labels.js';
import { orphansCommand, warnOfSpared } from '../model/leaks.js';
import type { Session } from '../model/session.js';
import { sleep, withScope } from '../process/wait.js';
import { type Deletion, deleteCluster } from '../rounds/deletion.js';
import { sweepOrphans } from '../rounds/sweep.js';

/** Few, so that each delete follows closely on the read that allowed it. GKE then works on all at once. */
const STARTS_AT_ONCE = 8;
/** A busy cluster gives up its turn after this long, and goes on waiting beside the others. */
const TURN_MS = 30_000;

export async function gc(session: Session, request: GcRequest): Promise<GcResult> {
  const { expired, now, ...unjudged } = await findExpired(session, request);
  const result = { ...emptyResult(), ...unjudged };
  await staggered(expired, (cluster, onAccepted) =>
    collect(session, cluster, now, result, { unverified: request.unverified, onAccepted }),
  );
  await sweepOrphans(session, request, result).catch((error: unknown) => {
    const message = `Orphans could not be cleared: ${messageOf(error)}`;
    result.failed.push({ message, command: orphansCommand(session, request) });
  });

  // Neither a dry run nor an interrupted one shows the result.
  if (session.rehearsal) for (const { message } of result.failed) session.emit({ type: 'warning', message });
  if (session.rehearsal || session.interruption.aborted) warnOfSpared(session, result.leftovers);
  if (!session.interruption.aborted) return result;
  const progress = `Interrupted. ${result.deleted.length} of ${expired.length} expired clusters are known to be deleted.`;
  throw new GketestError('interrupted', progress, { hint: 'Run the same command again to finish.' });
}

/** Goes by Google's clock, so that a runner whose own is ahead deletes nothing early. */
async function findExpired(
  { gcloud, signal, emit }: Session,
  { location, owner }: GcRequest,
): Promise<{ expired: Cluster[]; now: number } & Pick<GcResult, 'skipped' | 'unreachable'>> {
  const { clusters, unreachable } = await listClusters(gcloud, { location }, signal);
  const message = `Expired clusters may have been missed: ${unreachable.join(', ')} did not answer.`;
  if (unreachable.length > 0) emit({ type: 'warning', message });
  const ours = clusters.filter(
    (cluster) => isGketests(cluster) && (!owner || cluster.resourceLabels[LABEL.owner] === owner),
  );
  const now = (ours[0] && (await readGoogleTime(gcloud, ours[0].location, signal))) ?? gcloud.clock.now();
  const reason = 'this gketest cannot read its format or expiry';
  const skipped = ours
    .filter((cluster) => expiryOf(cluster) === undefined)
    .map(({ name, location }) => ({ name, location, reason }));
  return { expired: ours.filter((cluster) => isExpired(cluster, now)), now, skipped, unreachable };
}

async function staggered<T>(
  items: T[],
  work: (item: T, endTurn: () => void) => Promise<void>,
): Promise<void> {
  const running: Promise<void>[] = [];
  const start = (item: T): Promise<void> =>
    withScope(undefined, async (turn) => {
      const endTurn = (): void => turn.abort();
      running.push(work(item, endTurn).finally(endTurn));
      await sleep(TURN_MS, turn.signal).catch(() => {});
    });
  await new PQueue({ concurrency: STARTS_AT_ONCE }).addAll(items.map((item) => () => start(item)));
  await Promise.all(running);
}

/** Never throws, so that one failure does not stop the rest. */
async function collect(
  session: Session,
  listed: Cluster,
  now: number,
  result: GcResult,
  deletion: Deletion,
): Promise<void> {
  const place = { name: listed.name, location: listed.location };
  let reason = 'it was already gone';
  const mayDelete = (current: Cluster): boolean => {
    const same = isSameCluster(current, listed);
    reason = same ? 'its expiry has been moved' : 'another cluster now has its name';
    return same && isExpired(current, now);
  };
  try {
    const { status } = await deleteCluster(session, place, {
      ...deletion,
      mayDelete,
      expired: true,
      leftovers: result.leftovers,
    });
    if (status === 'absent') result.skipped.push({ ...place, reason });
    else result.deleted.push(place);
  } catch (error) {
    const { message, hint = '' } = toGketestError(error);
    result.failed.push({ message, command: hint });
  }
}
