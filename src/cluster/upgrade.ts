import { minorOf } from '../config/version.js';
import { messageOf } from '../errors.js';
import { readServerConfig } from '../gcloud/clusters.js';
import type { Kube } from '../kube/kube.js';
import { connectIfPossible, peekAtNodes } from './connect.js';
import { execute } from './execute.js';
import { requirePool } from './find.js';
import { accessOf } from './labels.js';
import { isBusy, requireObserved, waitOutOperations } from './observe.js';
import { measureOutage } from './outage.js';
import { type Observed, type Plan, shownSteps, stepsOf } from './plan/plan.js';
import { isHalfDone, planUpgrade, selectedPools, type UpgradeState, upgradePath } from './plan/upgrade.js';
import { channelOf, offerFor } from './plan/versions.js';
import { expectationsOf } from './readiness.js';
import type { PlanReport, UpgradeResult } from './reports.js';
import type { UpgradeRequest } from './requests.js';
import { assertMayChange, planContext, type Session } from './session.js';
import { changeAndSettle } from './settle.js';
import { infoOf } from './status.js';
import { blockingBudgets } from './workloads/budgets.js';

interface Preparation {
  state: UpgradeState;
  path: string[];
  plan: Plan;
  kube: Kube | undefined;
  budgets: string[];
}

/** Upgrades the control plane and then the pools, and checks the version of every node. */
export async function upgrade(
  session: Session,
  observed: Observed,
  request: UpgradeRequest,
): Promise<UpgradeResult> {
  const { state, path, plan, kube, budgets } = await prepare(session, observed, request, { waitOut: true });
  const { cluster } = state;
  const to = path.at(-1) ?? cluster.currentMasterVersion;
  const steps: UpgradeResult['upgrade']['steps'] = [];
  const run = (): Promise<void> =>
    execute(session, {
      place: cluster,
      ...plan,
      replan: async (inner) =>
        planUpgrade(
          planContext(inner, cluster),
          await stateOf(inner, await requireObserved(inner, cluster)),
          request,
          path,
        ),
      onDone: ({ description }, seconds) =>
        steps.push({ description, seconds: Math.round(seconds * 10) / 10 }),
    });

  let apiUnreachableSeconds: number | null = null;
  const selected = selectedPools(cluster, request).map(({ name }) => name);
  const all = expectationsOf(state);
  const pause = stepsOf(plan).length > 0 ? `upgrading ${cluster.name} to ${to}` : undefined;
  const settled = await changeAndSettle(
    session,
    { place: cluster, pause, waitFor: accessOf(cluster).waitFor },
    async () => {
      if (kube) apiUnreachableSeconds = await measureOutage(kube, session.signal, run);
      else await run();
      return {
        expectations: all
          .filter(({ pool }) => selected.includes(pool))
          .map((pool) => ({ ...pool, version: to })),
      };
    },
  );
  return {
    ...infoOf(session, { ...settled, expectations: [...all, ...settled.expectations] }),
    upgrade: {
      from: observed.cluster.currentMasterVersion,
      to,
      steps,
      apiUnreachableSeconds,
      blockingBudgets: budgets,
    },
  };
}

export async function upgradePlan(
  session: Session,
  observed: Observed,
  request: UpgradeRequest,
): Promise<PlanReport> {
  return { steps: shownSteps((await prepare(session, observed, request, { waitOut: false })).plan) };
}

async function stateOf(session: Session, observed: Observed): Promise<UpgradeState> {
  return { ...observed, nodes: await peekAtNodes(session, observed.cluster) };
}

async function prepare(
  session: Session,
  observed: Observed,
  request: UpgradeRequest,
  { waitOut }: { waitOut: boolean },
): Promise<Preparation> {
  const { cluster } = observed;
  const { gcloud, emit, signal } = session;
  assertMayChange(session, cluster);
  for (const pool of request.pools ?? []) requirePool(cluster, pool);
  const kube = await connectIfPossible(session, cluster);
  const [before, serverConfig, budgets] = await Promise.all([
    stateOf(session, observed),
    readServerConfig(gcloud, cluster.location, signal),
    kube && !request.controlPlaneOnly ? findBudgets(session, kube) : [],
  ]);
  let state = before;
  if (waitOut && isBusy(cluster)) {
    await waitOutOperations(session, cluster);
    state = await stateOf(session, await requireObserved(session, cluster));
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
  return { state, path, plan, kube, budgets };
}

/** The upgrade does not depend on this, so an API that is away must not stop it. */
function findBudgets({ site, emit, signal }: Session, kube: Kube): Promise<string[]> {
  return blockingBudgets({ kube, env: site.env, emit, signal }).catch((error: unknown) => {
    signal.throwIfAborted();
    emit({ type: 'warning', message: `Disruption budgets could not be read: ${messageOf(error)}` });
    return [];
  });
}
