import { effectivePool, streamingObstacle } from '../config/pool.js';
import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import { accessLabels, isGketests, LABEL } from '../model/labels.js';
import { assertChangeable, clusterUpdates } from './cluster/updates.js';
import { holdSteps, holdsOf, labelSteps, renewedExpiry } from './expiry.js';
import { type Difference, poolDifferences, type WantedPool } from './pool/differences.js';
import { autoscalingOf, describeLimits, sharedByPools } from './pool/live.js';
import { type Permissions, planRemovals, type Replacement } from './pool/removals.js';
import { secretAccessNotes } from './pool/secret-access.js';
import { createPoolStep } from './pool/steps.js';
import { poolUpdates } from './pool/updates.js';
import { type GkeStep, inTurn, type Observed, type Plan, type PlanContext, type Step } from './step.js';

export interface UpdateSettings extends Permissions {
  /** Count the `ttl` from now, however long the cluster has left. */
  renew?: boolean | undefined;
}

export function wantedPool(config: Config, name: string): WantedPool {
  const pool = effectivePool(config, name);
  const { serviceAccount, channel } = config;
  // Moving the cluster's own zones would move every pool, those with zones of their own too.
  const nodeLocations = pool.nodeLocations ?? config.nodeLocations;
  return { ...pool, ...(nodeLocations && { nodeLocations }), serviceAccount, channel };
}

/** The step that adds a pool to a live cluster. */
export function addPoolStep(context: PlanContext, config: Config, name: string, cluster: Cluster): GkeStep {
  return createPoolStep(context, name, newPool(config, name, cluster), cluster.locations.length);
}

function newPool(config: Config, name: string, cluster: Cluster): WantedPool {
  const shared = sharedByPools(cluster);
  const { serviceAccount = shared.serviceAccount, channel = shared.channel } = config;
  return { ...wantedPool(config, name), serviceAccount, channel };
}

export function differencesOf(config: Config, { sizes }: Observed, pool: Pool): Difference[] {
  if (!Object.hasOwn(config.pools, pool.name)) return [];
  return poolDifferences(wantedPool(config, pool.name), pool, sizes.get(pool.name));
}

/** The plan that brings a live cluster to what the user set. It refuses before anything has changed. */
export function planUpdate(
  context: PlanContext,
  config: Config,
  observed: Observed,
  settings: UpdateSettings,
): Plan {
  const { cluster, sizes } = observed;
  assertChangeable(config, cluster);
  const notes: string[] = [];
  const autoscaling: Step[] = [];
  const pools: Step[] = [];
  const replacements: Replacement[] = [];

  for (const name of Object.keys(config.pools)) {
    const wanted = wantedPool(config, name);
    const pool = cluster.nodePools.find((candidate) => candidate.name === name);
    if (!pool) {
      pools.push(addPoolStep(context, config, name, cluster));
      continue;
    }
    const differences = differencesOf(config, observed, pool);
    if (differences.some((difference) => difference.class === 'new-pool')) {
      replacements.push({ pool, wanted: newPool(config, name, cluster), differences });
      continue;
    }
    assertCanStream(wanted, pool);
    const updates = poolUpdates(context, wanted, { pool, perZone: sizes.get(name) }, differences);
    autoscaling.push(...updates.autoscaling);
    pools.push(...inTurn(updates.own));
    const limits = autoscalingOf(pool);
    if (limits && wanted.autoscaling === undefined && wanted.nodes !== undefined) {
      notes.push(
        `Pool ${name} is autoscaled (${describeLimits(limits)}), so it keeps its size. Set autoscaling: false to fix it.`,
      );
    }
  }

  const removals = planRemovals(context, config, observed, replacements, settings);
  const { first, last } = clusterUpdates(context, config, cluster);
  const { labels, holds } = expirySteps(context, config, cluster, settings);
  return {
    steps: inTurn([...labels, ...first, ...autoscaling, pools, removals.steps, ...last, ...holds]),
    notes: [...notes, ...(removals.notes ?? []), ...secretAccessNotes(config, cluster)],
  };
}

function expirySteps(
  context: PlanContext,
  config: Config,
  cluster: Cluster,
  { renew }: UpdateSettings,
): { labels: Step[]; holds: Step[] } {
  const expiry = renewedExpiry(cluster, config.ttl, context.now, renew);
  // A cluster that is changed with --force does not become gketest's, and so never gc's.
  const own = isGketests(cluster) ? accessLabels(config) : {};
  const wanted = {
    ...config.labels,
    ...own,
    ...(expiry !== undefined && { [LABEL.expires]: String(expiry) }),
  };
  const held = config.holdVersions ?? holdsOf(cluster).length > 0;
  return {
    labels: labelSteps(context, cluster, wanted),
    holds: holdSteps(context, cluster, held ? (expiry ?? 'never') : undefined),
  };
}

function assertCanStream(wanted: WantedPool, pool: Pool): void {
  const image = wanted.imageType ?? pool.config.imageType?.toLowerCase() ?? 'cos_containerd';
  const streams = pool.config.gcfsConfig?.enabled ?? false;
  const changes = wanted.imageStreaming !== streams || image !== pool.config.imageType?.toLowerCase();
  if (!(wanted.imageStreaming ?? streams) || !changes) return;
  if (wanted.imageStreaming === undefined && wanted.imageType === undefined) return;
  const hint = streamingObstacle(image, pool.version);
  if (hint)
    throw new GketestError('bad-input', `Pool ${pool.name} would stream images on ${image}.`, { hint });
}
