import { wantedPool } from '../config/pool.js';
import type { Config } from '../config/types.js';
import { matchesVersion } from '../config/version.js';
import { configWarnings } from '../config/warnings.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import { isAutopilot } from '../model/findings.js';
import { accessLabels, isGketests, LABEL } from '../model/labels.js';
import { assertFitsAutopilot } from './cluster/autopilot.js';
import { clusterUpdates } from './cluster/updates.js';
import { holdSteps, holdsOf, labelSteps, renewedExpiry } from './expiry.js';
import { tagged, taggingSteps, wantedNodeTag } from './node-tag.js';
import { type Difference, poolDifferences } from './pool/differences.js';
import { autoscalingOf, describeLimits } from './pool/live.js';
import { assertContainerd } from './pool/refusals.js';
import { type Permissions, type PoolsPlan, planRemovals, type Replacement } from './pool/removals.js';
import { secretAccessNotes } from './pool/secret-access.js';
import { createPoolStep, homeOf } from './pool/steps.js';
import { streamingPins } from './pool/streaming.js';
import { readKept, recordedPool, successorOf } from './pool/successor.js';
import { poolUpdates } from './pool/updates.js';
import { type GkeStep, inTurn, type Observed, type Plan, type PlanContext, type Step } from './step.js';

export interface UpdateSettings extends Permissions {
  /** Count the `ttl` from now, however long the cluster has left. */
  renew?: boolean | undefined;
}

/** The step that adds a pool to a live cluster, or finishes its replacement. */
export function addPoolStep(context: PlanContext, config: Config, name: string, cluster: Cluster): GkeStep {
  const wanted = successorOf(cluster, wantedPool(config, name), readKept(cluster, name));
  return tagged(createPoolStep(context, name, wanted, homeOf(cluster)), wantedNodeTag(config, cluster));
}

export function differencesOf(config: Config, { cluster, sizes }: Observed, pool: Pool): Difference[] {
  if (isAutopilot(cluster) || !Object.hasOwn(config.pools, pool.name)) return [];
  return poolDifferences(wantedPool(config, pool.name), pool, sizes.get(pool.name));
}

/** The plan that brings a live cluster to what the user set. It refuses before anything has changed. */
export function planUpdate(
  context: PlanContext,
  config: Config,
  observed: Observed,
  settings: UpdateSettings,
): Plan {
  const { cluster } = observed;
  const { first, last } = clusterUpdates(context, config, cluster);
  if (isAutopilot(cluster)) {
    assertFitsAutopilot(config, cluster.location);
    assertContainerd('the cluster', config, cluster.currentMasterVersion);
  }
  const pools: PoolsPlan = isAutopilot(cluster)
    ? { steps: [], labels: {} }
    : planPools(context, config, observed, settings);

  const expiry = renewedExpiry(cluster, config.ttl, context.now, settings.renew);
  const labels = labelSteps(context, cluster, {
    ...config.labels,
    // A cluster that is changed with --force does not become gketest's, and so never gc's.
    ...(isGketests(cluster) && accessLabels(config)),
    ...(expiry !== undefined && { [LABEL.expires]: String(expiry) }),
    ...pools.labels,
  });
  const held = config.holdVersions ?? holdsOf(cluster).length > 0;
  const holds = holdSteps(context, cluster, held ? (expiry ?? 'never') : undefined);
  const tag = wantedNodeTag(config, cluster);
  const tagging = taggingSteps(context, config, cluster, [...pools.steps, ...last]);
  const steps = inTurn([...labels.map(withoutRecords), ...first, ...tagging, pools.steps, ...last, ...holds]);
  return {
    steps: steps.map((step) => tagged(step, tag)),
    notes: pools.notes ?? [],
    warnings: [...configWarnings(config), ...(pools.warnings ?? [])],
  };
}

function planPools(
  context: PlanContext,
  config: Config,
  observed: Observed,
  permissions: Permissions,
): PoolsPlan {
  const { cluster, sizes } = observed;
  const notes: string[] = [];
  const autoscaling: Step[] = [];
  const sideBySide: Step[] = [];
  const replacements: Replacement[] = [];
  for (const name of Object.keys(config.pools)) {
    const wanted = wantedPool(config, name);
    const pool = cluster.nodePools.find((candidate) => candidate.name === name);
    const differences = pool ? differencesOf(config, observed, pool) : [];
    if (!pool) sideBySide.push(addPoolStep(context, config, name, cluster));
    else if (differences.some((each) => each.class === 'new-pool'))
      replacements.push({ pool, wanted, differences });
    else {
      const state = { pool, perZone: sizes.get(name), controlPlane: cluster.currentMasterVersion };
      const updates = poolUpdates(context, wanted, state);
      autoscaling.push(...updates.autoscaling);
      sideBySide.push(...inTurn(updates.own));
      const limits = autoscalingOf(pool);
      if (limits && wanted.autoscaling === undefined && wanted.nodes !== undefined) {
        notes.push(
          `Pool ${name} is autoscaled (${describeLimits(limits)}), so it keeps its size. Set autoscaling: false to fix it.`,
        );
      }
      if (
        wanted.version &&
        !matchesVersion(pool.version, wanted.version) &&
        !differences.some(({ key }) => key === 'version')
      ) {
        notes.push(
          `Pool ${name} runs ${pool.version}, which is newer than ${wanted.version}, and stays at it.`,
        );
      }
    }
  }
  const removals = planRemovals(context, config, observed, replacements, permissions);
  const pins = streamingPins(context, config, observed).filter(
    (pin) => !replacements.some(({ pool }) => pool.name === pin.pool),
  );
  return {
    ...removals,
    steps: inTurn([...autoscaling, sideBySide, pins, removals.steps]),
    notes: [...notes, ...(removals.notes ?? []), ...secretAccessNotes(config, cluster)],
  };
}

/** The record of a pool means nothing to a reader. */
function withoutRecords(step: Step): Step {
  const changes = step.changes?.filter(({ setting }) => !recordedPool(setting.replace(/^labels\./, '')));
  if (changes?.length) return { ...step, changes };
  return { ...step, description: "Save the old pool's settings in the cluster's labels", changes: undefined };
}
