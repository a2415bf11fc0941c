// Picks out the disks of a cluster, or of clusters that are gone, and plans what disk-rule.ts decides for them.

import { pairs } from '../config/settings/setting.js';
import { placeKey } from '../gcloud/clusters.js';
import type { Disk } from '../gcloud/compute.js';
import type { Scope } from '../gcloud/gcloud.js';
import { groupsOf } from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Belongings, Volume } from '../model/belongings.js';
import { GKE_LABEL, idLabelOf, idsOn, MARK, UNVERIFIED } from '../model/disk-marks.js';
import type { Leak } from '../model/gc-report.js';
import { LABEL, runOf } from '../model/labels.js';
import type { Leftover } from '../model/reports.js';
import { shellLine } from '../process/quote.js';
import { computeStep, removalStep } from './compute.js';
import { judge, machinesOf, type Verdict } from './disk-rule.js';
import type { StepOf } from './step.js';

export interface Marked extends Verdict {
  /** The labels that it has yet to get, so that no later `gc --disks` misjudges or misses it. */
  marks: Record<string, string | undefined>;
}

type Seen = Omit<Belongings, 'rules'>;

function refersTo({ disk: { name, location } }: Volume, disk: Disk): boolean {
  return name === disk.name && (location ?? disk.location) === disk.location;
}

/** Judges the disks that have something to do with a cluster. Boot disks in use go with their machines. */
export function judgeDisks(seen: Seen, keepDisks?: boolean): Marked[] {
  const { cluster, inventory, disks } = seen;
  const id = idLabelOf(cluster);
  const prefixes = cluster.nodePools.flatMap(groupsOf).map(({ name }) => name.replace(/-grp$/, '-'));
  const isNode = (name: string): boolean => prefixes.some((prefix) => name.startsWith(prefix));
  const listed = disks.items.flatMap((disk): Marked[] => {
    const { labels } = disk;
    const machines = machinesOf(disk);
    if (machines.includes(disk.name)) return [];
    const volumes = inventory?.volumes.filter((volume) => refersTo(volume, disk)) ?? [];
    const { [GKE_LABEL.name]: name = cluster.name, [GKE_LABEL.location]: location = cluster.location } =
      labels;
    const named = name === cluster.name && location === cluster.location;
    const ids = idsOn(disk);
    // After a stockout, the same call makes a cluster in another location with the same gketest-run.
    const labelled =
      ids.length > 0
        ? ids.includes(id)
        : named && LABEL.run in labels && labels[LABEL.run] === runOf(cluster);
    const ofItsNodes = isNode(disk.name);
    const used = labelled || machines.some(isNode);
    if (!used && !ofItsNodes && volumes.length === 0) {
      const reason = "only the cluster's name matches, and another cluster may have had that name";
      return named && GKE_LABEL.name in labels && !isCollectable(disk)
        ? [{ disk, is: 'kept', reason, marks: {} }]
        : [];
    }
    const verdict = judge(disk, { cluster, volumes, ofItsNodes, keepDisks });
    // A stranger's disk that no gc can take, and that will not get the cluster's labels, is left as it is.
    const exposed = used || isCollectable(disk) || volumes.some(({ policy }) => policy !== 'static');
    return [{ ...verdict, marks: exposed ? marksFor(verdict, cluster) : {} }];
  });
  return [...listed, ...judgeUnlisted(seen, keepDisks)];
}

/** A disk that the listing missed is still kept safe, if its volume says where it is. */
function judgeUnlisted({ cluster, inventory, disks }: Seen, keepDisks: boolean | undefined): Marked[] {
  const volumes = disks.gap ? (inventory?.volumes ?? []) : [];
  return volumes
    .filter((volume) => !disks.items.some((disk) => refersTo(volume, disk)))
    .map(({ name: volume, disk: { name, location }, policy }) => {
      const unknown = { description: '', creationTimestamp: '', labels: {}, users: [] };
      const isKept = keepDisks || volumes.some((each) => each.disk.name === name && each.policy !== 'delete');
      return {
        disk: { ...unknown, name, location: location ?? cluster.location },
        is: isKept ? 'kept' : 'disposable',
        reason: `the disk of volume ${volume} (${policy})`,
        marks: isKept && location ? { [MARK.keep]: 'true' } : {},
        unlisted: true,
      };
    });
}

/** After the delete, which detaches disks. What was to be kept stays kept, and what still exists is not forgotten. */
export function judgeAgain(earlier: Marked[], seen: Seen, keepDisks?: boolean): Marked[] {
  const verdicts = new Map(judgeDisks(seen, keepDisks).map((verdict) => [placeKey(verdict.disk), verdict]));
  const listed = new Map(seen.disks.items.map((disk) => [placeKey(disk), disk]));
  for (const before of earlier) {
    const key = placeKey(before.disk);
    const disk = listed.get(key);
    if (!disk && seen.disks.gap) verdicts.set(key, { ...before, marks: {}, unlisted: true });
    if (!disk || (verdicts.has(key) && before.is !== 'kept')) continue;
    const needsMarks = Object.keys({ ...before.marks, ...verdicts.get(key)?.marks }).length > 0;
    const verdict = {
      disk,
      is: before.is === 'kept' ? 'kept' : 'unverified',
      reason: before.reason,
    } as const;
    verdicts.set(key, { ...verdict, marks: needsMarks ? marksFor(verdict, seen.cluster) : {} });
  }
  return [...verdicts.values()];
}

function marksFor({ disk: { labels }, is }: Verdict, cluster: Cluster): Marked['marks'] {
  if ((labels[MARK.keep] ?? UNVERIFIED) !== UNVERIFIED) return {};
  const id = idLabelOf(cluster);
  const whose = {
    [MARK.cluster]: id,
    [MARK.location]: cluster.location,
    [LABEL.owner]: cluster.resourceLabels[LABEL.owner],
  };
  const wanted = {
    kept: { [MARK.keep]: 'true', ...(labels[GKE_LABEL.madeFor] === id && whose) },
    unverified: { [MARK.keep]: UNVERIFIED, ...whose },
    disposable: { [MARK.disposable]: 'true', ...whose, [LABEL.run]: runOf(cluster) },
  }[is];
  return Object.fromEntries(Object.entries(wanted).filter(([key, value]) => value && labels[key] !== value));
}

/** It has been with a cluster of gketest's, so `gc --disks` looks at it. */
export function isCollectable({ labels }: Disk): boolean {
  return Boolean(labels[LABEL.run] || labels[MARK.cluster]);
}

/** Judges the disks whose cluster is gone. `clusters` must be all of the project's, listed after the disks. */
export function judgeOrphans(disks: Disk[], clusters: Cluster[]): Verdict[] {
  const living = new Set(clusters.flatMap((cluster) => [idLabelOf(cluster), runOf(cluster) ?? '']));
  // Somebody may have taken gketest's labels off a cluster to keep it, while its disks still have them.
  const births = new Map(
    clusters.map(({ name, location, createTime = '' }) => [`${location}/${name}`, createTime]),
  );
  return disks.flatMap((disk) => {
    const { labels } = disk;
    const birth = births.get(`${labels[GKE_LABEL.location]}/${labels[GKE_LABEL.name]}`);
    const ofNamesake = birth !== undefined && !(Date.parse(disk.creationTimestamp) < Date.parse(birth));
    const ofLiving = [...idsOn(disk), labels[LABEL.run]].some((key) => key && living.has(key));
    return ofNamesake || ofLiving || !isCollectable(disk) ? [] : judge(disk, {});
  });
}

export function markSteps(scope: Scope, verdicts: Marked[]): StepOf<'compute'>[] {
  return verdicts
    .filter(({ marks }) => Object.keys(marks).length > 0)
    .map(({ disk, is, reason, marks }) => ({
      ...computeStep(scope, 'disk', 'add-labels', disk, [`--labels=${pairs(marks)}`]),
      description: `Mark disk ${disk.name} in ${disk.location} as ${is}: ${reason}`,
      unmarked: `Disk ${disk.name} is ${is}, but a later gc --disks cannot know that`,
      // Otherwise the cluster would go, and an earlier mark would then give the data to gc.
      optional: is === 'disposable' || !(MARK.disposable in disk.labels) || MARK.keep in disk.labels,
    }));
}

export interface Disposal {
  /** Delete the unverified disks too. */
  unverified?: boolean | undefined;
  /** False while their cluster is there. */
  wait?: boolean | undefined;
}

export function goes({ is, unlisted }: Verdict, { unverified = false, wait = true }: Disposal): boolean {
  return wait && !unlisted && (is === 'disposable' || (unverified && is === 'unverified'));
}

/** The steps that delete disks, the disks that stay, and those among them that should have gone. */
export function planDisks(
  scope: Scope,
  verdicts: Verdict[],
  disposal: Disposal,
): { steps: StepOf<'compute'>[]; spared: Leftover[]; missed: Leak[] } {
  const leftover = ({ disk: { name, location } }: Verdict, reason: string): Leftover => ({
    kind: 'disk',
    name,
    location,
    reason,
  });
  const removal = (verdict: Verdict): StepOf<'compute'> =>
    removalStep(scope, 'disk', leftover(verdict, verdict.reason));
  const staying = (verdict: Verdict): Leftover => {
    const { is, reason, unlisted } = verdict;
    if (is === 'kept') return leftover(verdict, reason);
    if (is === 'unverified') {
      const why = `unverified: ${reason}; gc --disks --unverified deletes it`;
      return { ...leftover(verdict, why), unverified: true };
    }
    const next = unlisted
      ? `it could not be listed. To delete it: ${shellLine(removal(verdict).command)}`
      : 'gc --disks deletes it once the cluster is gone';
    return leftover(verdict, `${reason}; ${next}`);
  };
  return {
    steps: verdicts.filter((verdict) => goes(verdict, disposal)).map(removal),
    spared: verdicts.filter((verdict) => !goes(verdict, disposal)).map(staying),
    missed: verdicts
      .filter((verdict) => verdict.unlisted && goes({ ...verdict, unlisted: false }, disposal))
      .map((verdict) => ({
        message: `Disk ${verdict.disk.name} in ${verdict.disk.location} could not be listed.`,
        command: shellLine(removal(verdict).command),
      })),
  };
}
