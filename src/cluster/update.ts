import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import { type Expectation, expectationsOf } from '../execute/readiness.js';
import { GcloudError } from '../gcloud/gcloud-error.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import { assertMayChange, commandFor, type Session } from '../model/session.js';
import { checkPlan } from '../observe/preflight.js';
import { requireObserved } from '../observe/sizes.js';
import type { Difference } from '../plan/pool/differences.js';
import { type Observed, type Plan, type Step, stepsOf } from '../plan/step.js';
import { differencesOf } from '../plan/update.js';
import { provision } from './provision.js';
import type { Settled } from './settle.js';

export function nameTaken({ name, location }: Cluster): GketestError {
  return new GketestError(
    'refused',
    `A cluster named ${name} already exists in ${location}. It was left alone.`,
    {
      hint: 'Choose another name, or leave it out to have one made up.',
    },
  );
}

export function assertUsable(session: Session, cluster: Cluster): void {
  assertMayChange(session, cluster);
  if (cluster.status !== 'ERROR') return;
  const what = `Cluster ${cluster.name} is broken. Remove it with: ${commandFor(session, 'destroy', cluster)}`;
  throw new GcloudError(what, whyBroken(cluster));
}

export function poolBroken(pool: Pool): GcloudError {
  return new GcloudError(`Pool ${pool.name} is broken:`, whyBroken(pool));
}

function whyBroken({ statusMessage }: Cluster | Pool): string {
  return statusMessage ?? 'Its status is ERROR.';
}

export interface Update {
  observed: Observed;
  planFor(observed: Observed): Plan;
  onAccepted?: ((step: Step) => void) | undefined;
}

/** Applies a plan to a live cluster, and reads the pools back. */
export async function updateCluster(
  session: Session,
  config: Config,
  { observed, planFor, onAccepted }: Update,
): Promise<Settled> {
  const { cluster } = observed;
  const plan = planFor(observed);
  await checkPlan(session, config, plan);
  for (const message of plan.notes) session.emit({ type: 'note', message });
  return provision(session, config, {
    place: cluster,
    known: cluster,
    phases: plan.phases,
    onAccepted,
    replan: async (inner) => planFor(await requireObserved(inner, cluster)),
    cluster: async () => cluster,
    outcome: async (inner) => {
      const changed = stepsOf(plan).length > 0;
      const after = changed ? await requireObserved(inner, cluster) : observed;
      if (changed) assertApplied(inner, config, after.cluster);
      return { expectations: withoutBrokenPools(inner, config, after), cluster: after.cluster };
    },
  });
}

/** A broken pool's nodes would never come. That is a failure only if the config lists the pool. */
function withoutBrokenPools({ emit }: Session, config: Config, observed: Observed): Expectation[] {
  const broken = observed.cluster.nodePools.filter(({ status }) => status === 'ERROR');
  for (const pool of broken) {
    if (Object.hasOwn(config.pools, pool.name)) throw poolBroken(pool);
    emit({
      type: 'warning',
      message: `Pool ${pool.name} is broken, and is not waited for: ${whyBroken(pool)}`,
    });
  }
  return expectationsOf(observed).filter(({ pool }) => !broken.some(({ name }) => name === pool));
}

/** The settings, sizes apart, that pools lack. */
export function unapplied(config: Config, cluster: Cluster): Difference[] {
  const differences = cluster.nodePools.flatMap((pool) =>
    differencesOf(config, { cluster, sizes: new Map() }, pool),
  );
  return differences.filter(({ key }) => key !== 'nodes');
}

function assertApplied({ emit }: Session, config: Config, cluster: Cluster): void {
  for (const { key, setting, from, to } of unapplied(config, cluster)) {
    const message = `${setting} is ${JSON.stringify(from)} on GKE, not ${JSON.stringify(to)}.`;
    // GKE may spell the values of these two in ways that we do not know.
    if (key === 'containerd' || key === 'systemConfig') emit({ type: 'warning', message });
    else
      throw new GketestError('failed', message, {
        hint: 'Run deploy again, with --dry-run to see what is left.',
      });
  }
}
