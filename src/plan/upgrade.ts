import { surgeOf } from '../config/settings/nodes.js';
import { compareVersions, matchesVersion, minorOf } from '../config/version.js';
import { GketestError } from '../errors.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import type { NodeState } from '../kube/nodes.js';
import { isAutopilot } from '../model/findings.js';
import { accessOf } from '../model/labels.js';
import type { UpgradeRequest } from '../model/requests.js';
import { type Offer, resolveVersion } from './cluster/versions.js';
import { clusterCommand, counted } from './invocation.js';
import { MAX_SKEW } from './pool/refusals.js';
import { poolUpdates } from './pool/updates.js';
import { inTurn, type Observed, type Plan, type PlanContext, type Step, totalOf } from './step.js';
import { withSizesFirst, withWaits } from './waits.js';

export interface UpgradeState extends Observed {
  nodes: NodeState[] | undefined;
}

/** On Autopilot there are none: GKE upgrades the nodes in its own time. */
function ownPools(cluster: Cluster): Pool[] {
  return isAutopilot(cluster) ? [] : cluster.nodePools;
}

function selectedPools(cluster: Cluster, { pools, controlPlaneOnly }: UpgradeRequest): Pool[] {
  return controlPlaneOnly
    ? []
    : ownPools(cluster).filter(({ name }) => !pools?.length || pools.includes(name));
}

/** A pool reports its new version before every node has it, so its oldest node counts too. */
function versionOf(pool: Pool, nodes: NodeState[] = []): string {
  const versions = nodes
    .filter((node) => node.pool === pool.name && node.ready)
    .map(({ version }) => version);
  return [pool.version, ...versions].sort(compareVersions)[0] ?? pool.version;
}

export function isHalfDone({ cluster, nodes }: UpgradeState, request: UpgradeRequest): boolean {
  const minor = minorOf(cluster.currentMasterVersion);
  return selectedPools(cluster, request).some((pool) => minorOf(versionOf(pool, nodes)) < minor);
}

/** The versions that the control plane passes through. The last is the target, which it may already run. */
export function upgradePath(current: string, to: string | undefined, offer: Offer): string[] {
  if (to && matchesVersion(current, to)) return [current];
  const isOlder = (version: string): boolean => /^\d/.test(version) && compareVersions(version, current) < 0;
  const wanted = to ?? `1.${minorOf(current) + 1}`;
  const target = isOlder(wanted) ? wanted : resolveVersion(wanted, offer);
  if (isOlder(target)) {
    throw new GketestError('bad-input', `Going from ${current} to ${target} would be a downgrade.`, {
      hint: 'For an older version, destroy the cluster and deploy it again.',
    });
  }
  const between = Array.from(
    { length: minorOf(target) - minorOf(current) - 1 },
    (_, index) => minorOf(current) + index + 1,
  );
  return [...between.map((minor) => resolveVersion(`1.${minor}`, offer)), target];
}

/** The whole command: where it goes, the changes and the waits. `before` was read before waiting for a busy cluster. */
export function planUpgradeCall(
  place: PlanContext,
  seen: { before: UpgradeState; state: UpgradeState; offer: Offer; budgets: string[] },
  request: UpgradeRequest,
): Plan & { path: string[] } {
  const { before, state, offer, budgets } = seen;
  const { cluster } = state;
  const { currentMasterVersion: current } = cluster;
  // An upgrade that was under way when we came is the one to finish, even if GKE finished it while we waited.
  const moved = minorOf(current) > minorOf(before.cluster.currentMasterVersion);
  const resumes = !request.to && (moved || isHalfDone(before, request) || isHalfDone(state, request));
  const path = upgradePath(current, resumes ? current : request.to, offer);
  const to = path.at(-1) ?? current;
  const { steps: changes, notes = [] } = planUpgrade(place, state, request, path);
  const steps = withWaits(withSizesFirst(place, changes), {
    place,
    waitFor: accessOf(cluster).waitFor,
    reason: `upgrading ${cluster.name} to ${to}`,
    read: changes.length > 0 ? {} : undefined,
    nodes: { pools: selectedPools(cluster, request).map(({ name }) => name), version: to },
  });
  const blocked = `These disruption budgets allow no eviction, so GKE may wait up to an hour for each node: ${budgets.join(', ')}.`;
  return {
    path,
    steps,
    notes: resumes ? [`Finishing the upgrade to ${current}, and going no further.`, ...notes] : notes,
    warnings: budgets.length > 0 && changes.length > 0 ? [blocked] : [],
  };
}

/** For each version of the path: the control plane, then the pools side by side. */
export function planUpgrade(
  context: PlanContext,
  state: UpgradeState,
  request: UpgradeRequest,
  path: string[],
): Plan {
  const { cluster, sizes, nodes } = state;
  const size = (pool: Pool): number => totalOf(sizes.get(pool.name)) ?? 0;
  // The largest pool takes longest, so it starts first.
  const pools = selectedPools(cluster, request).sort((a, b) => size(b) - size(a));
  const current = cluster.currentMasterVersion;
  const ahead = path.filter((version) => compareVersions(version, current) >= 0);
  const target = ahead.at(-1) ?? current;
  assertSkew(
    ownPools(cluster).filter((pool) => !pools.includes(pool)),
    current,
    target,
  );

  const stages: Step[][] = [];
  const poolSteps = (version: string, among: Pool[]): Step[] =>
    among.map((pool) => poolStep(context, pool, version, size(pool)));
  const behind = (version: string): Pool[] =>
    pools.filter((pool) => compareVersions(versionOf(pool, nodes), version) < 0);
  const stragglers = pools.filter(
    (pool) => minorOf(ahead[0] ?? current) - minorOf(versionOf(pool, nodes)) > MAX_SKEW,
  );
  stages.push(poolSteps(current, stragglers));
  for (const version of ahead) {
    if (version !== current) stages.push([controlPlaneStep(context, version)]);
    stages.push(poolSteps(version, behind(version)));
  }

  const { surge } = request;
  const surged = surge ? behind(target) : [];
  const surges = surged.flatMap((pool) => poolUpdates(context, { surge }, { pool }).own);
  const extra = totalOf(
    surged.map((pool) => Math.min(surgeOf(surge ?? 1), Math.max(0, ...(sizes.get(pool.name) ?? [])))),
  );
  const note = `The surge runs up to ${counted(extra ?? 0, 'extra machine')} at once, which need quota for CPUs, disks and addresses.`;
  return { steps: inTurn([surges, ...stages]), notes: extra ? [note] : [] };
}

function assertSkew(leftOut: Pool[], current: string, target: string): void {
  const pool = leftOut.find(({ version }) => minorOf(target) - minorOf(version) > MAX_SKEW);
  if (!pool || target === current) return;
  throw new GketestError(
    'refused',
    `Pool ${pool.name} runs ${pool.version}, more than ${MAX_SKEW} minors behind ${target}.`,
    {
      hint: `Upgrade it too, with --pool ${pool.name} and without --control-plane-only.`,
    },
  );
}

function controlPlaneStep(context: PlanContext, version: string): Step {
  return {
    id: `upgrade/${version}`,
    description: `Upgrade the control plane to ${version}`,
    ...clusterCommand(context, 'upgrade', ['--master', `--cluster-version=${version}`]),
    operationTypes: ['UPGRADE_MASTER'],
  };
}

function poolStep(context: PlanContext, { name }: Pool, version: string, nodes: number): Step {
  return {
    id: `upgrade/${name}/${version}`,
    description: `Upgrade pool ${name} to ${version}`,
    ...clusterCommand(context, 'upgrade', [`--node-pool=${name}`, `--cluster-version=${version}`]),
    pool: name,
    operationTypes: ['UPGRADE_NODES'],
    nodes,
  };
}
