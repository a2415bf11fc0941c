// Destroys expired clusters, and disks whose cluster is gone. All that it knows comes from labels.
import PQueue from 'p-queue';
import { GketestError, messageOf } from '../errors.js';
import { listClusters } from '../gcloud/clusters.js';
import { listDisks } from '../gcloud/disks.js';
import type { Cluster } from '../gcloud/replies.js';
import { DISK_LABEL } from '../leftovers/disk-labels.js';
import { deleteDisks, diskSteps, orphansCommand } from '../leftovers/disks.js';
import { judgeOrphans, type Verdict } from '../leftovers/verdicts.js';
import type { GcRequest, GcResult } from '../model/gc-report.js';
import { expiryOf, isGketests, LABEL, runOf } from '../model/labels.js';
import type { Leftover, PlanReport } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { sleep, withScope } from '../process/wait.js';
import { planDeletion } from './deletion.js';
import { deleteIf, leakOf } from './destroy.js';

/** Few, so that each delete follows closely on the read that allowed it. GKE then works on all at once. */
const STARTS_AT_ONCE = 8;
/** A busy cluster gives up its turn after this long, and goes on waiting beside the others. */
const TURN_MS = 30_000;

export async function gc(session: Session, request: GcRequest): Promise<GcResult> {
  const { expired, ...found } = await findExpired(session, request);
  const result: GcResult = { deleted: [], ...found, failed: [], leftovers: { deleted: [], spared: [] } };
  const turns = new PQueue({ concurrency: STARTS_AT_ONCE });
  const running: Promise<void>[] = [];
  const start = (cluster: Cluster): Promise<void> =>
    withScope(undefined, async (turn) => {
      const endTurn = (): void => turn.abort();
      running.push(collect(session, cluster, result, endTurn).finally(endTurn));
      await sleep(TURN_MS, turn.signal).catch(() => {});
    });
  await turns.addAll(expired.map((cluster) => () => start(cluster)));
  await Promise.all(running);
  if (request.disks) await collectOrphans(session, request, result);
  if (!session.interruption.aborted) return result;
  const message = `Interrupted. ${result.deleted.length} of ${expired.length} expired clusters are known to be deleted.`;
  throw new GketestError('interrupted', message, { hint: 'Run the same command again to finish.' });
}

export async function planGc(session: Session, request: GcRequest): Promise<PlanReport> {
  const { expired } = await findExpired(session, request);
  const turns = new PQueue({ concurrency: STARTS_AT_ONCE });
  const plans = await turns.addAll(expired.map((cluster) => () => planDeletion(session, cluster, {})));
  const orphans = request.disks ? (await findOrphans(session, request)).verdicts : [];
  return { steps: [...plans.flat(), ...diskSteps(session, orphans, 'delete')] };
}

async function findExpired(
  session: Session,
  { location, owner }: GcRequest,
): Promise<Pick<GcResult, 'skipped' | 'unreachable'> & { expired: Cluster[] }> {
  const { clusters, unreachable } = await listClusters(session.gcloud, { location }, session.signal);
  if (unreachable.length > 0) {
    const message = `Expired clusters may have been missed: ${unreachable.join(', ')} did not answer.`;
    session.emit({ type: 'warning', message });
  }
  const ours = clusters.filter((cluster) => isGketests(cluster) && isOwnedBy(cluster.resourceLabels, owner));
  const skipped = ours
    .filter((cluster) => expiryOf(cluster) === undefined)
    .map(({ name, location }) => ({
      name,
      location,
      reason: 'this gketest cannot read its format or expiry',
    }));
  return { expired: ours.filter(isExpired), skipped, unreachable };
}

/** Never throws, so that one failure does not stop the rest. */
async function collect(
  session: Session,
  listed: Cluster,
  result: GcResult,
  onAccepted: () => void,
): Promise<void> {
  const place = { name: listed.name, location: listed.location };
  let reason = 'it was already gone';
  const mayDelete = (current: Cluster): boolean => {
    const same = runOf(current) === runOf(listed);
    reason = same ? 'its expiry has been moved' : 'another cluster now has its name';
    return same && isExpired(current);
  };
  try {
    const { status, leftovers } = await deleteIf(session, place, mayDelete, { onAccepted });
    if (status === 'absent') result.skipped.push({ ...place, reason });
    else result.deleted.push(place);
    result.leftovers.deleted.push(...(leftovers?.deleted ?? []));
    result.leftovers.spared.push(...(leftovers?.spared ?? []));
  } catch (error) {
    const { message, hint = '' } = leakOf(session, place, error);
    result.failed.push({ message, command: hint });
  }
}

async function collectOrphans(session: Session, request: GcRequest, result: GcResult): Promise<void> {
  const { leftovers } = result;
  try {
    const { verdicts, unreachable } = await findOrphans(session, request);
    result.unreachable = [...new Set([...result.unreachable, ...unreachable])];
    const { deleted, spared, leaks } = await deleteDisks(session, verdicts);
    // A disk that was spared with its cluster a moment ago is reported once.
    const earlier = without(leftovers.spared, deleted);
    const added = without(spared, earlier);
    result.leftovers = { deleted: [...leftovers.deleted, ...deleted], spared: [...earlier, ...added] };
    result.failed.push(...leaks);
  } catch (error) {
    const { location, owner } = request;
    const scope = [...(location ? ['--location', location] : []), ...(owner ? ['--owner', owner] : [])];
    result.failed.push({
      message: `Disks could not be looked for: ${messageOf(error)}`,
      command: orphansCommand(session, scope),
    });
  }
}

function without(leftovers: Leftover[], others: Leftover[]): Leftover[] {
  return leftovers.filter(
    ({ name, location }) => !others.some((other) => other.name === name && other.location === location),
  );
}

/** Disks first: a cluster exists before any disk of its own, so one that is being created is in the second list. */
async function findOrphans(
  { gcloud, signal, emit }: Session,
  { location, owner }: GcRequest,
): Promise<{ verdicts: Verdict[]; unreachable: string[] }> {
  const { items, partial } = await listDisks(gcloud, signal);
  if (partial) emit({ type: 'warning', message: 'Disks may have been missed: some zones did not answer.' });
  const disks = items.filter((disk) => {
    const home = disk.labels[DISK_LABEL.clusterLocation] ?? disk.location;
    return disk.labels[LABEL.run] && isOwnedBy(disk.labels, owner) && home === (location ?? home);
  });
  if (disks.length === 0) return { verdicts: [], unreachable: [] };
  const { clusters, unreachable } = await listClusters(gcloud, {}, signal);
  if (unreachable.length === 0) return { verdicts: judgeOrphans(disks, clusters), unreachable };
  const message = `No disk is taken for an orphan, since its cluster may be in ${unreachable.join(', ')}, which did not answer.`;
  emit({ type: 'warning', message });
  return { verdicts: [], unreachable };
}

function isExpired(cluster: Cluster): boolean {
  const expiry = expiryOf(cluster);
  return typeof expiry === 'number' && expiry * 1000 <= Date.now();
}

function isOwnedBy(labels: Record<string, string>, owner: string | undefined): boolean {
  return owner === undefined || labels[LABEL.owner] === owner;
}
