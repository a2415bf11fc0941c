import type { Config } from '../config/types.js';
import { toGketestError } from '../errors.js';
import { GcloudError } from '../gcloud/gcloud-error.js';
import { connectIfPossible } from './connect.js';
import { newRunId } from './deploy.js';
import { execute } from './execute.js';
import { accessOf } from './labels.js';
import { requireObserved, waitOutOperations } from './observe.js';
import { inTurn, type Observed, type Plan } from './plan/plan.js';
import { createPoolStep } from './plan/pool-steps.js';
import { wantedPool } from './plan/update.js';
import { checkPlan } from './preflight.js';
import { expectationsOf } from './readiness.js';
import { Remains } from './remains.js';
import type { ClusterInfo } from './reports.js';
import { planContext, type Session } from './session.js';
import { changeAndSettle } from './settle.js';
import { infoOf } from './status.js';
import { assertUsable, updateCluster } from './update.js';
import { installWorkloads } from './workloads/install.js';

/** Adds the one pool that `config` holds, unless the cluster has it. Without `wait`, returns once GKE has accepted it. */
export async function addPool(
  session: Session,
  observed: Observed,
  config: Config,
  wait: boolean,
): Promise<ClusterInfo | undefined> {
  const { cluster } = observed;
  assertUsable(session, cluster);
  const planFor = (state: Observed): Plan => {
    const missing = Object.keys(config.pools).filter(
      (name) => !state.cluster.nodePools.some((pool) => pool.name === name),
    );
    const context = planContext(session, cluster);
    const steps = missing.map((name) =>
      createPoolStep(context, name, wantedPool(config, name), cluster.locations.length),
    );
    return { phases: [inTurn(steps)], notes: [] };
  };
  if (!wait) {
    const plan = planFor(observed);
    await checkPlan(session, config, plan);
    const replan = async (inner: Session): Promise<Plan> => planFor(await requireObserved(inner, cluster));
    await execute(session, { place: cluster, ...plan, replan, wait });
    return undefined;
  }
  const remains = new Remains(session, newRunId(), {});
  remains.found(cluster);
  try {
    return infoOf(
      session,
      await updateCluster(session, config, {
        observed,
        planFor,
        onAccepted: (step) => remains.stepAccepted(step),
      }),
    );
  } catch (error) {
    throw await remains.afterFailure(toGketestError(error));
  }
}

/** Waits under one pause for every pool, then installs what `config`'s pools ask for. */
export async function waitUntilReady(
  session: Session,
  { cluster }: Observed,
  config: Config,
): Promise<ClusterInfo> {
  const kube = await connectIfPossible(session, cluster);
  const settling = {
    place: cluster,
    pause: `waiting for the pools of ${cluster.name}`,
    waitFor: accessOf(cluster).waitFor,
  };
  const settled = await changeAndSettle(session, settling, async () => {
    await waitOutOperations(session, cluster);
    const after = await requireObserved(session, cluster);
    const broken = after.cluster.nodePools.find(({ status }) => status === 'ERROR');
    if (broken)
      throw new GcloudError(`Pool ${broken.name} is broken:`, broken.statusMessage ?? 'Its status is ERROR.');
    return { expectations: expectationsOf(after), cluster: after.cluster };
  });
  const { site, emit, signal } = session;
  if (kube)
    await installWorkloads(config, { kube, env: site.env, emit, signal }, { nodesReady: Promise.resolve() });
  return infoOf(session, settled);
}
