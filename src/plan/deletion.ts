// The steps that delete a cluster, from what has to come before the delete to what goes beside it.
import type { Cluster } from '../gcloud/replies.js';
import type { Balancer, Belongings } from '../model/belongings.js';
import { ownRules } from '../model/firewall.js';
import type { Leak } from '../model/gc-report.js';
import { nodeTagOf } from '../model/node-tag.js';
import type { Leftover } from '../model/reports.js';
import type { DestroySettings } from '../model/requests.js';
import { deleteClusterStep } from './cluster/steps.js';
import { type Disposal, goes, judgeAgain, judgeDisks, type Marked, markSteps, planDisks } from './disks.js';
import { planRuleRemoval } from './firewall-removal.js';
import { inTurn, type PlanContext, type Step, type StepOf } from './step.js';

export interface Doom extends DestroySettings, Disposal {
  /** The clusters that the same call deletes, whose firewall rules need no mending. */
  beside?: Cluster[] | undefined;
  /** Another process may have to finish this delete, and can no longer read the volumes then. */
  markFirst?: boolean;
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
  const { wait = true, keepDisks } = doom;
  const verdicts = judgeDisks(seen, keepDisks);
  const marking = (is: Marked['is']): StepOf<'compute'>[] =>
    markSteps(
      context,
      verdicts.filter((verdict) => verdict.is === is),
    );
  // Whoever sent an earlier delete may know more, and still be marking. What they leave unmarked, the sweep marks.
  const unverified = wait && seen.cluster.status === 'STOPPING' ? [] : marking('unverified');
  // Where gketest stays, a disposable mark only provides for a crash: it needs no warning, and can go beside the delete.
  const disposable = marking('disposable').map((step) => (wait ? { ...step, unmarked: '' } : step));
  const [first, later] = wait && !doom.markFirst ? [[], disposable] : [disposable, []];
  const following = [...later, ...ruleSteps(context, seen, doom)];
  return {
    seen,
    verdicts,
    release: releaseSteps(context, seen.inventory?.balancers ?? []),
    marks: [...marking('kept'), ...unverified, ...first],
    following: following.map((step) => ({ ...step, afterAccepted: ['delete'] })),
  };
}

/** What is left to do once the delete is over. `after` is nothing if it was not seen through. */
export function planSweep(
  context: PlanContext,
  plan: DeletionPlan,
  after: Belongings | undefined,
  doom: Doom,
): { steps: Step[]; spared: Leftover[]; missed: Leak[] } {
  const verdicts = after ? judgeAgain(plan.verdicts, after, doom.keepDisks) : plan.verdicts;
  const { steps, spared, missed } = planDisks(context, verdicts, doom);
  const isPlanned = ({ id }: Step): boolean => plan.marks.some((step) => step.id === id);
  const staying = verdicts.filter((verdict) => !goes(verdict, doom));
  const marks = markSteps(context, staying).filter((step) => after || !isPlanned(step));
  const { inventory, disks } = after ?? plan.seen;
  return {
    steps: [
      ...marks.map((step) => ({ ...step, optional: true })),
      ...steps,
      ...(after ? ruleSteps(context, after, doom) : []),
    ],
    spared: [...spared, ...(inventory?.stores ?? [])],
    missed: disks.gap?.refused ? [] : missed,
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

function ruleSteps(context: PlanContext, { cluster, rules }: Belongings, { beside = [] }: Doom): Step[] {
  const tags = [cluster, ...beside].map(nodeTagOf);
  const mine = ownRules(rules.items).filter(
    ({ deed }) =>
      deed.id === cluster.id ||
      (nodeTagOf(cluster) in deed.peers && !beside.some(({ id }) => id === deed.id)),
  );
  return planRuleRemoval(context, mine, (key) => key === cluster.id || tags.includes(key));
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
