// Clears what clusters have left in Compute Engine, and names what stays.
import { GketestError, messageOf } from '../errors.js';
import { listClusters, placeKey } from '../gcloud/clusters.js';
import { list } from '../gcloud/compute.js';
import type { Belongings } from '../model/belongings.js';
import { GKE_LABEL, MARK } from '../model/disk-marks.js';
import { ownRules } from '../model/firewall.js';
import type { GcRequest, GcResult } from '../model/gc-report.js';
import { LABEL } from '../model/labels.js';
import { leakError, orphansCommand } from '../model/leaks.js';
import { nodeTagOf } from '../model/node-tag.js';
import { planContext, type Session } from '../model/session.js';
import { observeNetwork } from '../observe/network.js';
import { type DeletionPlan, type Doom, planSweep } from '../plan/deletion.js';
import { isCollectable, judgeOrphans, planDisks } from '../plan/disks.js';
import { planRuleRemoval } from '../plan/firewall-removal.js';
import { Ledger } from './ledger.js';

/** After one cluster's delete. `after` is nothing if that was not seen through. Throws `leaked` if something disposable remains. */
export async function sweep(
  session: Session,
  plan: DeletionPlan,
  after: Belongings | undefined,
  doom: Doom,
  ledger: Ledger,
): Promise<void> {
  const { cluster, disks, rules } = after ?? plan.seen;
  const { steps, spared, missed } = planSweep(planContext(session, cluster), plan, after, doom);
  ledger.leftovers.spared.push(...spared);
  for (const [what, { gap }] of Object.entries({ disks, 'load balancers and firewall rules': rules })) {
    const message = `Cluster ${cluster.name} may leave ${what} behind. ${gap?.message}`;
    if (gap) session.emit({ type: 'warning', message });
  }
  try {
    const [network] = await Promise.all([
      after ? observeNetwork(session, after) : [],
      ledger.execute(session, { steps }),
    ]);
    ledger.leftovers.spared.push(...network);
  } catch (cause) {
    const message = `${messageOf(cause)} Cluster ${cluster.name} is deleted, but its disks may still exist.`;
    throw new GketestError(session.interruption.aborted ? 'interrupted' : 'leaked', message, {
      hint: orphansCommand(session),
      cause,
    });
  }
  const leaks = [...missed, ...ledger.leaks.values()];
  const summary = `Cluster ${cluster.name} is ${after ? 'deleted' : 'being deleted'}, but not all that it leaves.`;
  if (leaks.length > 0) throw leakError(summary, leaks);
}

/** Clears the firewall rules, and with `disks` the disks, of clusters that no longer exist. */
export async function sweepOrphans(
  session: Session,
  request: GcRequest & { run?: string },
  result: GcResult,
): Promise<void> {
  const { gcloud, signal, emit } = session;
  const [disks, rules] = await Promise.all([
    request.disks ? list.disk(gcloud, signal) : undefined,
    list['firewall-rule'](gcloud, signal),
  ]);
  for (const gap of [disks?.gap, rules.gap]) if (gap) emit({ type: 'warning', message: gap.message });
  if (disks?.gap) result.incomplete = disks.gap.message;
  const isAsked = (whose: { [K in 'location' | 'owner' | 'run']?: string | undefined }): boolean =>
    (['location', 'owner', 'run'] as const).every((key) => (request[key] ?? whose[key]) === whose[key]);
  // This call knew more about what it has just spared than the disk itself may say.
  const judged = new Set(result.leftovers.spared.map(placeKey));
  const candidates = (disks?.items ?? []).filter((disk) => {
    const { location, labels } = disk;
    const home = labels[MARK.location] ?? labels[GKE_LABEL.location] ?? location;
    const whose = { location: home, owner: labels[LABEL.owner], run: labels[LABEL.run] };
    return isCollectable(disk) && isAsked(whose) && !judged.has(placeKey(disk));
  });
  const ours = ownRules(rules.items).filter(({ deed }) => isAsked(deed));
  if (candidates.length + ours.length === 0) return;

  // Clusters last: one exists before anything of its own does, so one that is being created is in this list.
  const { clusters, unreachable } = await listClusters(gcloud, {}, signal);
  result.unreachable = [...new Set([...result.unreachable, ...unreachable])];
  const message = `Nothing is taken for an orphan, since its cluster may be in ${unreachable.join(', ')}, which did not answer.`;
  if (unreachable.length > 0) return emit({ type: 'warning', message });
  const living = new Set(clusters.flatMap((cluster) => [cluster.id, nodeTagOf(cluster)]));
  const isGone = (key: string): boolean => !living.has(key);
  const { steps, spared } = planDisks(gcloud.scope, judgeOrphans(candidates, clusters), request);
  const ledger = new Ledger(result.leftovers);
  result.leftovers.spared.push(...spared);
  await ledger.execute(session, { steps: [...steps, ...planRuleRemoval(gcloud.scope, ours, isGone)] });
  result.failed.push(...ledger.leaks.values());
}
