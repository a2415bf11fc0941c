// Clears what clusters have left in Compute Engine, and names what stays.
import { GketestError, messageOf } from '../errors.js';
import { listClusters } from '../gcloud/clusters.js';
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
import { removalStep } from '../plan/compute.js';
import { type Doom, ruleSteps } from '../plan/deletion.js';
import type { Verdict } from '../plan/disk-rule.js';
import {
  isCollectable,
  judgeDisks,
  judgeOrphans,
  markSteps,
  planDisks,
  unlistedVolumes,
} from '../plan/disks.js';
import { planRuleRemoval } from '../plan/firewall-removal.js';
import { shellLine } from '../process/quote.js';
import { Ledger } from './ledger.js';

/** After one cluster's delete. Throws `leaked` if something disposable remains. */
export async function sweep(
  session: Session,
  seen: Belongings,
  earlier: Verdict[],
  doom: Doom,
  ledger: Ledger,
): Promise<void> {
  const { cluster, inventory, disks, rules } = seen;
  const { wait = true, keepDisks } = doom;
  const context = planContext(session, cluster);
  const isGone = wait && !session.rehearsal;
  const verdicts = judgeDisks(seen, keepDisks);
  const { steps, spared } = planDisks(context, verdicts, doom);
  const known = new Set(
    cluster.status === 'STOPPING' ? [] : earlier.map(({ disk, is }) => `${disk.name} ${is}`),
  );
  const late = verdicts.filter(
    ({ disk, is }) =>
      wait && !known.has(`${disk.name} ${is}`) && spared.some(({ name }) => name === disk.name),
  );
  for (const { gap } of [disks, rules]) {
    const what = gap === disks.gap ? 'disks' : 'load balancers and firewall rules';
    if (gap)
      session.emit({
        type: 'warning',
        message: `Cluster ${cluster.name} may leave ${what} behind. ${gap.message}`,
      });
  }
  for (const {
    name: volume,
    disk: { name, location = cluster.location },
    policy,
  } of unlistedVolumes(seen)) {
    const unlisted = {
      kind: 'disk',
      name,
      location,
      reason: `the disk of volume ${volume}, which could not be listed`,
    } as const;
    const { id, command } = removalStep(context, 'disk', unlisted);
    if (policy !== 'delete' || keepDisks) spared.push(unlisted);
    else if (disks.gap?.refused || !wait)
      spared.push({ ...unlisted, reason: `${unlisted.reason}. To delete it: ${shellLine(command)}` });
    else
      ledger.leaks.set(id, {
        message: `Disk ${name} in ${location} could not be listed.`,
        command: shellLine(command),
      });
  }
  ledger.leftovers.spared.push(...spared, ...(inventory?.stores ?? []));
  try {
    const plan = {
      steps: [
        ...markSteps(context, late).map((step) => ({ ...step, optional: true })),
        ...steps,
        ...(isGone ? ruleSteps(context, seen, doom) : []),
      ],
    };
    const [network] = await Promise.all([
      isGone ? observeNetwork(session, seen) : [],
      ledger.execute(session, plan),
    ]);
    ledger.leftovers.spared.push(...network);
  } catch (cause) {
    const message = `${messageOf(cause)} Cluster ${cluster.name} is deleted, but its disks may still exist.`;
    throw new GketestError(session.interruption.aborted ? 'interrupted' : 'leaked', message, {
      hint: orphansCommand(session),
      cause,
    });
  }
  const summary = `Cluster ${cluster.name} is ${wait ? 'deleted' : 'being deleted'}, but not all that it leaves.`;
  if (ledger.leaks.size > 0) throw leakError(summary, [...ledger.leaks.values()]);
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
  const judged = new Set(result.leftovers.spared.map(({ name, location }) => `${location}/${name}`));
  const candidates = (disks?.items ?? []).filter((disk) => {
    const { name, location, labels } = disk;
    const home = labels[MARK.location] ?? labels[GKE_LABEL.location] ?? location;
    const whose = { location: home, owner: labels[LABEL.owner], run: labels[LABEL.run] };
    return isCollectable(disk) && isAsked(whose) && !judged.has(`${location}/${name}`);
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
