import { resolvePool } from '../config/load.js';
import { normaliseVersion } from '../config/version.js';
import { GketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import { measureOutage } from '../execute/outage.js';
import type { Fates } from '../execute/runner.js';
import { readServerConfig } from '../gcloud/clusters.js';
import { connectIfPossible } from '../model/connect.js';
import { findingsOf } from '../model/findings.js';
import type { Target } from '../model/names.js';
import type { UpgradeResult } from '../model/reports.js';
import type { UpgradeRequest } from '../model/requests.js';
import { assertMayChange, assertStays, planContext, type Session } from '../model/session.js';
import { findOne, requireCluster, requirePool } from '../observe/find.js';
import { onceIdle } from '../observe/idle.js';
import { infoOf } from '../observe/info.js';
import { readBlockingBudgets, readUpgradeState } from '../observe/upgrade.js';
import { assertOwnNodes } from '../plan/cluster/autopilot.js';
import { channelOf, offerFor } from '../plan/cluster/versions.js';
import type { Plan } from '../plan/step.js';
import { planUpgrade, planUpgradeCall } from '../plan/upgrade.js';
import { ahead } from '../process/wait.js';

/** Upgrades the control plane and then the pools, and checks the version of every node. */
export async function upgrade(
  session: Session,
  target: Target,
  asked: UpgradeRequest,
): Promise<UpgradeResult> {
  const request = await checked(asked);
  const { gcloud, signal } = session;
  const [given, another] = target.locations ?? [];
  const offered = given && !another ? ahead(readServerConfig(gcloud, given, signal)) : undefined;
  const found = await findOne(session, target);
  assertMayChange(session, found);
  assertStays(found);
  if (request.pools?.length || request.surge) assertOwnNodes(found, 'upgrade a pool');
  for (const pool of request.pools ?? []) requirePool(found, pool);
  const kube = await connectIfPossible(session, found);
  const [before, serverConfig, budgets] = await Promise.all([
    readUpgradeState(session, found),
    offered ?? readServerConfig(gcloud, found.location, signal),
    kube && !request.controlPlaneOnly ? readBlockingBudgets(session, found) : [],
  ]);
  const cluster = (await onceIdle(session, found)) ?? (await requireCluster(session, found));
  const state = cluster === found ? before : await readUpgradeState(session, cluster);

  const place = planContext(session, cluster);
  const offer = offerFor(serverConfig, cluster.location, channelOf(cluster));
  const { path, ...plan } = planUpgradeCall(place, { before, state, offer, budgets }, request);
  const findings = findingsOf(state);
  const fates: Fates = new Map();
  const replan = async (inner: Session): Promise<Plan> =>
    planUpgrade(place, await readUpgradeState(inner, await requireCluster(inner, place)), request, path);
  const apiUnreachableSeconds = await measureOutage(kube, signal, () =>
    execute(session, plan, { findings, fates, replan }),
  );
  const timed = [...fates.values()]
    .filter(({ step }) => step.command)
    .map(({ step: { description }, seconds }) => ({ description, seconds: Math.round(seconds * 10) / 10 }));
  const [from, to] = [found.currentMasterVersion, path.at(-1) ?? cluster.currentMasterVersion];
  return {
    ...infoOf(session, findings),
    upgrade: { from, to, steps: timed, apiUnreachableSeconds, blockingBudgets: budgets },
  };
}

async function checked({ to, pools, controlPlaneOnly, surge }: UpgradeRequest): Promise<UpgradeRequest> {
  if (controlPlaneOnly && (pools?.length || surge !== undefined)) {
    throw new GketestError('bad-input', 'An upgrade of the control plane alone takes no pools and no surge.');
  }
  const pool = await resolvePool('upgrade', { surge }, { pools: {} }, {});
  return { to: to === undefined ? to : normaliseVersion(to), pools, controlPlaneOnly, surge: pool.surge };
}
