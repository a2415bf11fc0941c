import { desiredWorkloads } from '../addons/sources/desired.js';
import type { Config } from '../config/types.js';
import { Custody } from '../custody/custody.js';
import { execute } from '../execute/execute.js';
import { findingsOf } from '../model/findings.js';
import type { Target } from '../model/names.js';
import type { ClusterInfo } from '../model/reports.js';
import { planContext, type Session } from '../model/session.js';
import { infoOf } from '../observe/info.js';
import { checkPlan } from '../observe/preflight.js';
import { observe, observeAt } from '../observe/sizes.js';
import { assertOwnNodes } from '../plan/cluster/autopilot.js';
import type { GkeStep, Observed, Plan } from '../plan/step.js';
import { addPoolStep } from '../plan/update.js';
import { converge } from '../rounds/converge.js';
import { assertUsable, prepareUpdate, type Updating } from '../rounds/update.js';

/** Adds the one pool that `config` holds, unless the cluster has it. Without `wait`, returns once GKE has accepted it. */
export async function addPool(
  session: Session,
  target: Target,
  config: Config,
  wait: boolean,
): Promise<ClusterInfo | undefined> {
  const planFor = ({ cluster }: Observed): Plan<GkeStep> => {
    assertUsable(session, cluster);
    assertOwnNodes(cluster, 'add a pool');
    const missing = Object.keys(config.pools).filter(
      (name) => !cluster.nodePools.some((pool) => pool.name === name),
    );
    return {
      steps: missing.map((name) => ({
        ...addPoolStep(planContext(session, cluster), config, name, cluster),
        wait,
      })),
    };
  };
  const observed = await observe(session, target);
  if (wait) return settle(session, observed, config, { planFor });
  const plan = planFor(observed);
  await checkPlan(session, config, plan);
  await execute(session, plan, {
    replan: async (inner) => planFor(await observeAt(inner, observed.cluster)),
  });
  return undefined;
}

/** Waits under one pause for every pool, then installs what `config`'s pools ask for. */
export async function waitUntilReady(session: Session, target: Target, config: Config): Promise<ClusterInfo> {
  const planFor = ({ cluster: place }: Observed): Plan => ({
    steps: [
      { kind: 'idle', id: 'idle', description: `Wait for GKE to finish its work on ${place.name}`, place },
    ],
  });
  return settle(session, await observe(session, target), config, {
    planFor,
    requested: Object.keys(config.pools),
  });
}

async function settle(
  outer: Session,
  observed: Observed,
  config: Config,
  updating: Updating,
): Promise<ClusterInfo> {
  const custody = new Custody(outer, {});
  return custody.rollingBack(outer, async (session) => {
    const wish = {
      config,
      workloads: await desiredWorkloads(config, { ...session.site, signal: session.signal }),
    };
    const fates = await custody.hold(observed.cluster, undefined, updating.requested);
    const round = await prepareUpdate(session, wish, observed, updating);
    return infoOf(
      session,
      (await converge(session, wish, round, { ...updating, fates })) ?? findingsOf(observed),
    );
  });
}
