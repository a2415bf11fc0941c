// The steps that delete a cluster, from what has to come before the delete to what goes beside it.
import type { Disk } from '../gcloud/compute.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Balancer, Belongings } from '../model/belongings.js';
import { MARK } from '../model/disk-marks.js';
import { ownRules } from '../model/firewall.js';
import { nodeTagOf } from '../model/node-tag.js';
import type { DestroySettings } from '../model/requests.js';
import { deleteClusterStep } from './cluster/steps.js';
import { judgeDisks, type Marked, markSteps, unlistedVolumes } from './disks.js';
import { planRuleRemoval } from './firewall-removal.js';
import { inTurn, type PlanContext, type Step } from './step.js';

export interface Doom extends DestroySettings {
  /** Delete the unverified disks too. */
  unverified?: boolean | undefined;
  /** The clusters that the same call deletes, whose firewall rules need no mending. */
  beside?: Cluster[] | undefined;
}

export interface DeletionPlan {
  seen: Belongings;
  verdicts: Marked[];
  /** These two come before the delete. */
  release: Step[];
  marks: Step[];
  /** These follow once GKE has accepted it. */
  following: Step[];
}

export function planDeletion(context: PlanContext, seen: Belongings, doom: Doom): DeletionPlan {
  const { cluster, inventory } = seen;
  const { wait = true, keepDisks } = doom;
  const verdicts = judgeDisks(seen, keepDisks);
  // Whoever sent that delete may still be marking, and knows more.
  const toMark = cluster.status === 'STOPPING' ? [] : [...verdicts, ...blindMarks(seen, keepDisks)];
  // Where gketest stays, a disposable mark only provides for a crash, and so can wait until the delete is accepted.
  const later = toMark.filter(({ is }) => wait && is === 'disposable');
  const following = [
    ...markSteps(context, later).map((step) => ({ ...step, unmarked: '' })),
    ...ruleSteps(context, seen, doom),
  ];
  return {
    seen,
    verdicts,
    release: releaseSteps(context, inventory?.balancers ?? []),
    marks: markSteps(
      context,
      toMark.filter((verdict) => !later.includes(verdict)),
    ),
    following: following.map((step) => ({ ...step, afterAccepted: ['delete'] })),
  };
}

export function deleteSteps(
  context: PlanContext,
  { name, location, status }: Cluster,
  wait: boolean,
): Step[] {
  if (status !== 'STOPPING') return [{ ...deleteClusterStep(context), wait }];
  return wait
    ? [{ kind: 'idle', id: 'idle', description: `Wait until ${name} is deleted`, place: { name, location } }]
    : [];
}

export function ruleSteps(
  context: PlanContext,
  { cluster, rules }: Belongings,
  { beside = [] }: Doom,
): Step[] {
  const tags = [cluster, ...beside].map(nodeTagOf);
  const mine = ownRules(rules.items).filter(
    ({ deed }) =>
      deed.id === cluster.id ||
      (nodeTagOf(cluster) in deed.peers && !beside.some(({ id }) => id === deed.id)),
  );
  return planRuleRemoval(context, mine, (key) => key === cluster.id || tags.includes(key));
}

/** A disk that the listing missed is still kept safe, if its volume says where it is. */
function blindMarks(seen: Belongings, keepDisks: boolean | undefined): Marked[] {
  return unlistedVolumes(seen).flatMap(({ name: volume, disk: { name, location }, policy }) => {
    if (!location || (policy === 'delete' && !keepDisks)) return [];
    const disk: Disk = { name, location, description: '', creationTimestamp: '', labels: {}, users: [] };
    return { disk, is: 'kept', reason: `the disk of volume ${volume}`, marks: { [MARK.keep]: 'true' } };
  });
}

/** GKE removes a load balancer reliably only when its Service or Ingress is deleted while the cluster lives. */
function releaseSteps({ name, location }: PlanContext, balancers: Balancer[]): Step[] {
  const shared = { place: { name, location }, optional: true };
  const deletes = [...new Set(balancers.map(({ namespace }) => namespace))].map((namespace): Step => {
    const objects = balancers.filter((each) => each.namespace === namespace).map(({ object }) => object);
    return {
      ...shared,
      kind: 'kubectl',
      id: `release/${namespace}`,
      description: `Delete ${objects.join(', ')} in namespace ${namespace}`,
      command: [
        'kubectl',
        'delete',
        ...objects,
        `--namespace=${namespace}`,
        '--ignore-not-found',
        '--wait=false',
      ],
      minutes: 1,
    };
  });
  const description = 'Wait for GKE to release the load balancers';
  return deletes.length > 0
    ? inTurn([deletes, { ...shared, kind: 'release', id: 'release', description, balancers }])
    : [];
}
