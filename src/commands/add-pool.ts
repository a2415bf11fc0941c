import { installWorkloads } from '../addons/install/install.js';
import { Remains } from '../cluster/remains.js';
import { changeAndSettle } from '../cluster/settle.js';
import { assertUsable, poolBroken, updateCluster } from '../cluster/update.js';
import type { Config } from '../config/types.js';
import { GketestError, toGketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import { expectationsOf } from '../execute/readiness.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { connectIfPossible } from '../model/connect.js';
import { accessOf } from '../model/labels.js';
import type { ClusterInfo } from '../model/reports.js';
import { planContext, type Session } from '../model/session.js';
import { checkPlan } from '../observe/preflight.js';
import { requireObserved, waitOutOperations } from '../observe/sizes.js';
import { inTurn, type Observed, type Plan, type Step } from '../plan/step.js';
import { addPoolStep } from '../plan/update.js';
import { newRunId } from './deploy.js';
import { infoOf } from './status.js';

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
    const steps = missing.map((name) => addPoolStep(context, config, name, cluster));
    return { phases: [inTurn(steps)], notes: [] };
  };
  if (!wait) {
    const plan = planFor(observed);
    await checkPlan(session, config, plan);
    const replan = async (inner: Session): Promise<Plan> => planFor(await requireObserved(inner, cluster));
    await execute(session, { place: cluster, ...plan, replan, wait });
    return undefined;
  }
  return clearingBrokenPools(session, cluster, async (remains) => {
    const onAccepted = (step: Step): void => remains.stepAccepted(step);
    return infoOf(session, await updateCluster(session, config, { observed, planFor, onAccepted }));
  });
}

async function clearingBrokenPools<T>(
  session: Session,
  place: Place,
  work: (remains: Remains) => Promise<T>,
): Promise<T> {
  const remains = new Remains(session, newRunId(), {});
  remains.found(place);
  try {
    return await work(remains);
  } catch (error) {
    throw await remains.afterFailure(toGketestError(error));
  }
}

/** Throws for a pool that is broken, or that was asked for and never came. */
function assertPoolsCame({ nodePools }: Cluster, asked: string[]): void {
  const broken = nodePools.find(({ status }) => status === 'ERROR');
  if (broken) throw poolBroken(broken);
  const missing = asked.find((name) => !nodePools.some((pool) => pool.name === name));
  if (!missing) return;
  throw new GketestError('failed', `GKE accepted pool ${missing}, but did not make it.`, {
    hint: 'The reason is in the operations that `gketest logs` saves.',
  });
}

/** Waits under one pause for every pool, then installs what `config`'s pools ask for. */
export async function waitUntilReady(
  session: Session,
  cluster: Cluster,
  config: Config,
): Promise<ClusterInfo> {
  const kube = await connectIfPossible(session, cluster);
  const settling = {
    place: cluster,
    pause: `waiting for the pools of ${cluster.name}`,
    waitFor: accessOf(cluster).waitFor,
  };
  const asked = Object.keys(config.pools);
  const settled = await clearingBrokenPools(session, cluster, (remains) => {
    for (const pool of asked) remains.poolAccepted(pool);
    return changeAndSettle(session, settling, async () => {
      await waitOutOperations(session, cluster);
      const after = await requireObserved(session, cluster);
      assertPoolsCame(after.cluster, asked);
      return { expectations: expectationsOf(after), cluster: after.cluster };
    });
  });
  const { site, emit, signal } = session;
  if (kube)
    await installWorkloads(config, { kube, env: site.env, emit, signal }, { nodesReady: Promise.resolve() });
  return infoOf(session, settled);
}
