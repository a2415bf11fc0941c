// Which disks may be deleted. A wrong answer here destroys somebody's data, so it takes proof, and doubt keeps.
import type { Disk } from '../gcloud/compute.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Volume } from '../model/belongings.js';
import { GKE_LABEL, idLabelOf, idsOn, MARK, UNVERIFIED } from '../model/disk-marks.js';
import { FORMAT, LABEL } from '../model/labels.js';

export interface Verdict {
  disk: Disk;
  is: 'disposable' | 'kept' | 'unverified';
  reason: string;
  /** A gap in the listing hides it, so it is only named, and never deleted. */
  unlisted?: boolean;
}

/** What is known beyond the disk itself. Of an orphan, that is nothing. */
export interface Evidence {
  cluster?: Cluster;
  /** The volumes that refer to the disk. */
  volumes?: Volume[];
  /** It has the name of one of the cluster's machines. */
  ofItsNodes?: boolean;
  keepDisks?: boolean | undefined;
}

/** A node's name, which its boot disk has too. */
const NODE_NAME = /^gk[e3]-.+-[0-9a-f]{8}-[a-z0-9]{4}$/;

/** By name, since a pool may have come or gone since the cluster was read. GKE cuts a long cluster name short. */
function mayBeNodeOf({ name }: Cluster, machine: string): boolean {
  return NODE_NAME.test(machine) && machine.startsWith(`${name}-`.slice(0, 8), 'gke-'.length);
}

function isMadeByDriver({ description }: Disk): boolean {
  return description.includes('"kubernetes.io/created-for/');
}

export function machinesOf({ users }: Disk): string[] {
  return users.map((link) => link.slice(link.lastIndexOf('/') + 1));
}

/** The disk rule. The first line that applies decides. */
export function judge(disk: Disk, { cluster, volumes = [], ofItsNodes, keepDisks }: Evidence): Verdict {
  const { labels } = disk;
  const keep = labels[MARK.keep];
  const isBoot = GKE_LABEL.node in labels && NODE_NAME.test(disk.name) && (!cluster || ofItsNodes);
  const ids = new Set([...idsOn(disk), ...(cluster ? [idLabelOf(cluster)] : [])]);
  const user = machinesOf(disk).find((machine) => !cluster || !mayBeNodeOf(cluster, machine));
  const volume = (policy: Volume['policy']): string | undefined =>
    volumes.find((each) => each.policy === policy)?.name;
  // While a cluster lives, a volume's policy may have changed since the mark was made.
  const markCounts = !cluster || cluster.status === 'STOPPING';
  const lines: [applies: unknown, is: Verdict['is'], reason: string][] = [
    [volume('retain'), 'kept', `volume ${volume('retain')} has the policy Retain`],
    [keep !== undefined && keep !== UNVERIFIED, 'kept', `labelled ${MARK.keep}`],
    [volume('static'), 'kept', `bound by hand to volume ${volume('static')}`],
    [user, 'kept', `attached to ${user}`],
    [!isMadeByDriver(disk) && !isBoot, 'kept', 'made by hand'],
    [ids.size > 1, 'kept', 'made for one cluster and used by another'],
    [
      Date.parse(disk.creationTimestamp) < Date.parse(cluster?.createTime ?? ''),
      'kept',
      'older than the cluster',
    ],
    [(labels[LABEL.format] ?? FORMAT) !== FORMAT, 'kept', `this gketest cannot read its ${LABEL.format}`],
    [keepDisks, 'kept', 'kept on request'],
    [keep, 'unverified', 'an earlier delete could not read its volume, whose policy may be Retain'],
    [volume('delete'), 'disposable', `volume ${volume('delete')} has the policy Delete`],
    [isBoot && cluster, 'disposable', 'the boot disk of one of its nodes'],
    [
      markCounts && labels[MARK.disposable] === 'true',
      'disposable',
      'marked as disposable when its cluster was deleted',
    ],
  ];
  const [, is = 'unverified', reason = 'no volume of it could be read, and its policy may be Retain'] =
    lines.find(([applies]) => applies) ?? [];
  return { disk, is, reason };
}
