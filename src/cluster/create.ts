import { DEFAULT_POOL } from '../config/defaults.js';
import type { Config } from '../config/types.js';
import { execute } from '../execute/execute.js';
import type { Expectation } from '../execute/readiness.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { warmToken } from '../kube/credentials.js';
import { runOf } from '../model/labels.js';
import { planContext, type Session } from '../model/session.js';
import { requireCluster } from '../observe/find.js';
import { checkPlan } from '../observe/preflight.js';
import { observe, requireObserved } from '../observe/sizes.js';
import { type Creation, planCreation } from '../plan/create.js';
import { type Observed, type Plan, stepsOf } from '../plan/step.js';
import { planUpdate } from '../plan/update.js';
import { gate, sideBySide, sleep } from '../process/wait.js';
import { provision } from './provision.js';
import type { Settled } from './settle.js';
import { assertUsable, nameTaken, updateCluster } from './update.js';

const SENDING_MS = 3000;

export interface CreateOptions extends Creation {
  /** Refuse a cluster of this name that another call made in the meantime, rather than finish it. */
  exclusive?: boolean | undefined;
  /** Told before the create request leaves. */
  onSending(): void | Promise<void>;
  /** Told when GKE has, or may have, accepted it. */
  onAccepted(): void;
}

export async function createCluster(
  session: Session,
  config: Config,
  place: Place,
  options: CreateOptions,
): Promise<Settled> {
  const plan = planCreation(planContext(session, place), config, options);
  await checkPlan(session, config, plan);
  for (const message of plan.notes) session.emit({ type: 'note', message });

  let overtaken = false;
  const replan = async (inner: Session): Promise<Plan> => {
    const { observed } = await observe(inner, place);
    if (!observed) return plan;
    overtaken = runOf(observed.cluster) !== options.run;
    if (overtaken && options.exclusive) throw nameTaken(observed.cluster);
    assertUsable(inner, observed.cluster);
    return planUpdate(planContext(inner, place), config, observed, { replace: true, prune: 'ignore' });
  };
  const { opened: acceptance, open: accepted } = gate();
  const onAccepted = (): void => {
    options.onAccepted();
    accepted();
  };
  await options.onSending();
  await sideBySide(session.signal, [
    (signal) =>
      execute({ ...session, signal }, { place, phases: plan.phases.slice(0, 1), replan, onAccepted }).finally(
        accepted,
      ),
    // The first kubectl call then finds a token waiting.
    (signal) =>
      acceptance.then(() => (config.waitFor === 'none' ? undefined : warmToken(session.site, signal))),
  ]);

  if (overtaken) {
    // Another call made the cluster first, perhaps from another config.
    const planFor = (observed: Observed): Plan =>
      planUpdate(planContext(session, place), config, observed, {});
    return updateCluster(session, config, { observed: await requireObserved(session, place), planFor });
  }
  // The pools are what everything waits for, so their requests get the processor first.
  const sent = gate();
  let unsent = plan.phases[1]?.filter((sequence) => sequence.length > 0).length ?? 0;
  return provision(session, config, {
    place,
    phases: plan.phases.slice(1),
    replan,
    onAccepted: () => --unsent === 0 && sent.open(),
    cluster: async (inner) => {
      if (unsent > 0) await Promise.race([sent.opened, sleep(SENDING_MS, inner.signal)]);
      return requireCluster(inner, place);
    },
    outcome: async (_inner, cluster) => ({
      expectations: plannedSizes(config, plan, cluster),
      cluster: stepsOf(plan).length === 1 ? cluster : undefined,
    }),
  });
}

/** New pools have the size that they were asked for, which spares a listing. */
function plannedSizes(config: Config, plan: Plan, cluster: Cluster): Expectation[] {
  const sizing = stepsOf(plan).filter(({ sizeAfter }) => sizeAfter !== undefined);
  const sizes = new Map(sizing.map(({ pool = DEFAULT_POOL, sizeAfter = 0 }) => [pool, sizeAfter]));
  return [...sizes].map(([pool, size]) => {
    const { nodeLocations = cluster.locations, autoscaling } = config.pools[pool] ?? {};
    return { pool, total: size * nodeLocations.length, follows: autoscaling ? 'autoscaler' : 'fixed' };
  });
}
