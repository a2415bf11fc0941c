import { blockingBudgets } from '../addons/health/budgets.js';
import { changeAndSettle } from '../cluster/settle.js';
import { minorOf } from '../config/version.js';
import { messageOf } from '../errors.js';
import { execute } from '../execute/execute.js';
import { measureOutage } from '../execute/outage.js';
import { type Expectation, expectationsOf } from '../execute/readiness.js';
import { readServerConfig } from '../gcloud/clusters.js';
import type { Cluster, ServerConfig } from '../gcloud/replies.js';
import type { Kube } from '../kube/kube.js';
import { connectIfPossible, peekAtNodes } from '../model/connect.js';
import { accessOf } from '../model/labels.js';
import type { PlanReport, UpgradeResult } from '../model/reports.js';
import type { UpgradeRequest } from '../model/requests.js';
import { assertMayChange, planContext, type Session } from '../model/session.js';
import { requireCluster, requirePool } from '../observe/find.js';
import { countedSizes, isBusy, readSizes, waitOutOperations } from '../observe/sizes.js';
import { channelOf, offerFor } from '../plan/cluster/versions.js';
import { type Plan, type Sizes, shownSteps, stepsOf } from '../plan/step.js';
import { isHalfDone, planUpgrade, selectedPools, type UpgradeState, upgradePath } from '../plan/upgrade.js';
import { ahead } from '../process/wait.js';
import { infoOf } from './status.js';

/** A cluster that has just been read, and its location's versions if those were read beside it. */
export interface Found {
  cluster: Cluster;
  serverConfig?: ServerConfig | undefined;
}

interface Preparation {
  cluster: Cluster;
  path: string[];
  plan: Plan;
  kube: Kube | undefined;
  budgets: string[];
}

/** Upgrades the control plane and then the pools, and checks the version of every node. */
export async function upgrade(
  session: Session,
  found: Found,
  request: UpgradeRequest,
): Promise<UpgradeResult> {
  const { cluster, path, plan, kube, budgets } = await prepare(session, found, request, { waitOut: true });
  const to = path.at(-1) ?? cluster.currentMasterVersion;
  // A pool's upgrade moves its target for the time being. So targets are read before any, where possible
  // while the control plane is upgraded, which costs no time.
  let targets: Promise<Sizes> | undefined;
  const readTargets = (): Promise<Sizes> => {
    targets ??= ahead(readSizes(session, cluster));
    return targets;
  };
  if (stepsOf(plan)[0]?.pool !== undefined) await readTargets();
  const steps: UpgradeResult['upgrade']['steps'] = [];
  const run = (): Promise<void> =>
    execute(session, {
      place: cluster,
      ...plan,
      replan: async (inner) => {
        const state = await stateOf(inner, await requireCluster(inner, cluster));
        return planUpgrade(planContext(inner, cluster), state, request, path);
      },
      onAccepted: readTargets,
      onDone: ({ description }, seconds) => {
        steps.push({ description, seconds: Math.round(seconds * 10) / 10 });
        return targets;
      },
    });

  let apiUnreachableSeconds: number | null = null;
  let all: Expectation[] = [];
  const selected = selectedPools(cluster, request).map(({ name }) => name);
  const pause = stepsOf(plan).length > 0 ? `upgrading ${cluster.name} to ${to}` : undefined;
  const settling = { place: cluster, pause, waitFor: accessOf(cluster).waitFor };
  const settled = await changeAndSettle(session, settling, async () => {
    if (kube) apiUnreachableSeconds = await measureOutage(kube, session.signal, run);
    else await run();
    all = expectationsOf({ cluster, sizes: await readTargets() });
    return {
      expectations: all
        .filter(({ pool }) => selected.includes(pool))
        .map((pool) => ({ ...pool, version: to })),
    };
  });
  const from = found.cluster.currentMasterVersion;
  return {
    ...infoOf(session, { ...settled, expectations: [...all, ...settled.expectations] }),
    upgrade: { from, to, steps, apiUnreachableSeconds, blockingBudgets: budgets },
  };
}

export async function upgradePlan(
  session: Session,
  found: Found,
  request: UpgradeRequest,
): Promise<PlanReport> {
  return { steps: shownSteps((await prepare(session, found, request, { waitOut: false })).plan) };
}

/** A plan needs sizes only for its order and its deadlines, so counting Nodes will do. */
async function stateOf(session: Session, cluster: Cluster): Promise<UpgradeState> {
  const nodes = await peekAtNodes(session, cluster);
  return { cluster, nodes, sizes: nodes ? countedSizes(cluster, nodes) : await readSizes(session, cluster) };
}

async function prepare(
  session: Session,
  found: Found,
  request: UpgradeRequest,
  { waitOut }: { waitOut: boolean },
): Promise<Preparation> {
  const { cluster } = found;
  const { gcloud, emit, signal } = session;
  assertMayChange(session, cluster);
  for (const pool of request.pools ?? []) requirePool(cluster, pool);
  const kube = await connectIfPossible(session, cluster);
  const [before, serverConfig, budgets] = await Promise.all([
    stateOf(session, cluster),
    found.serverConfig ?? readServerConfig(gcloud, cluster.location, signal),
    kube && !request.controlPlaneOnly ? findBudgets(session, kube) : [],
  ]);
  let state = before;
  if (waitOut && isBusy(cluster)) {
    await waitOutOperations(session, cluster);
    state = await stateOf(session, await requireCluster(session, cluster));
  }

  // An upgrade that was under way when we came is the one to finish, even if GKE finished it while we waited.
  const current = state.cluster.currentMasterVersion;
  const resumes =
    minorOf(current) > minorOf(cluster.currentMasterVersion) ||
    isHalfDone(before, request) ||
    isHalfDone(state, request);
  const to = request.to ?? (resumes ? current : undefined);
  const path = upgradePath(current, to, offerFor(serverConfig, cluster.location, channelOf(cluster)));
  const plan = planUpgrade(planContext(session, cluster), state, request, path);
  if (resumes && !request.to)
    emit({ type: 'note', message: `Finishing the upgrade to ${current}, and going no further.` });
  for (const message of plan.notes) emit({ type: 'note', message });
  if (budgets.length > 0 && stepsOf(plan).length > 0) {
    const message = `These disruption budgets allow no eviction, so GKE may wait up to an hour for each node: ${budgets.join(', ')}.`;
    emit({ type: 'warning', message });
  }
  return { cluster: state.cluster, path, plan, kube, budgets };
}

/** The upgrade does not depend on this, so an API that is away must not stop it. */
function findBudgets({ site, emit, signal }: Session, kube: Kube): Promise<string[]> {
  return blockingBudgets({ kube, env: site.env, emit, signal }).catch((error: unknown) => {
    signal.throwIfAborted();
    emit({ type: 'warning', message: `Disruption budgets could not be read: ${messageOf(error)}` });
    return [];
  });
}
