// The steps that delete pools: to replace them, or because the config no longer lists them.
import type { WantedPool } from '../../config/settings/pool.js';
import type { Config } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import type { Pool } from '../../gcloud/replies.js';
import { clusterUpdateStep } from '../cluster/steps.js';
import { inTurn, type Observed, type Plan, type PlanContext, type Step, totalOf } from '../step.js';
import type { Difference } from './differences.js';
import { livePool } from './live.js';
import { createPoolStep, deletePoolStep, homeOf, withChanges } from './steps.js';
import { keptOf, readKept, recordedPool, recordOf, successorOf } from './successor.js';

/** A cluster takes 64, and a deploy may add two of its own. */
const MOST_LABELS = 62;

export interface Permissions {
  replace?: boolean | undefined;
  /** `ignore` leaves unlisted pools without a note. */
  prune?: boolean | 'ignore' | undefined;
}

export interface Replacement {
  pool: Pool;
  wanted: WantedPool;
  differences: Difference[];
}

export interface PoolsPlan extends Plan {
  /** They must be on the cluster before the steps begin. */
  labels: Record<string, string | undefined>;
}

export function planRemovals(
  context: PlanContext,
  config: Config,
  observed: Observed,
  replacements: Replacement[],
  { replace, prune }: Permissions,
): PoolsPlan {
  const { cluster, sizes } = observed;
  if (replacements.length > 0 && !replace) throw needsReplace(replacements);
  const unlisted = cluster.nodePools.filter(
    (pool) => !Object.hasOwn(config.pools, pool.name) && !pool.autoscaling?.autoprovisioned,
  );
  const pruned = prune === true ? unlisted : [];

  // Untainted pools are replaced one at a time, and pruned after that, so one of them must remain each time.
  const hosts = untaintedPools(config, observed, replacements);
  const needsHost = ({ pool }: Replacement): boolean => isUntainted(livePool(pool).taints);
  for (const { pool, wanted } of replacements.filter(needsHost)) {
    if (hosts.delete(pool.name) && hosts.size === 0) throw lastUntainted(pool);
    if (isUntainted(wanted.taints) && wanted.nodes !== 0) hosts.add(pool.name);
  }
  for (const pool of pruned) if (hosts.delete(pool.name) && hosts.size === 0) throw lastUntainted(pool);

  const labels: Record<string, string | undefined> = {};
  const warnings: string[] = [];
  const present = (): string[] =>
    Object.entries({ ...cluster.resourceLabels, ...config.labels, ...labels }).flatMap(([key, value]) =>
      value === undefined ? [] : key,
    );
  const stepsFor = ({ pool, wanted, differences }: Replacement): Step[] => {
    const { name } = pool;
    const kept = keptFor(observed, pool, wanted);
    for (const label of present()) if (recordedPool(label) === name) labels[label] = undefined;
    const record = recordOf(name, kept, MOST_LABELS - present().length);
    Object.assign(labels, record.labels);
    if (!record.whole) {
      warnings.push(
        `Not all settings of pool ${name} can be saved in the cluster's labels. If its replacement is stopped halfway, ` +
          'it may lose those that the config does not set, its metadata first.',
      );
    }
    const create = createPoolStep(context, name, successorOf(cluster, wanted, kept), homeOf(cluster));
    const ifUndone =
      `The replacement of pool ${name} is unfinished. Deploy again to finish it, as if with ` +
      `--set pools.${name}.nodes=${create.sizeAfter} and the old pool's other settings.`;
    return [
      withChanges(deletePoolStep(context, name, 'to replace it', totalOf(sizes.get(name))), differences),
      { ...create, ifUndone },
    ].map((step) => ({ ...step, inseparable: true }));
  };
  const replacing = [
    ...replacements
      .filter((replacement) => !needsHost(replacement))
      .flatMap((each) => inTurn(stepsFor(each))),
    ...inTurn(replacements.filter(needsHost).flatMap(stepsFor)),
  ];
  // The record of a pool that this config does not list may still be needed.
  const spent = present().filter((label) => {
    const name = recordedPool(label);
    return name && (prune === true || Object.hasOwn(config.pools, name));
  });
  const forget = clusterUpdateStep(
    context,
    'records',
    "Remove the old pool's settings from the cluster's labels",
    [`--remove-labels=${spent}`],
  );
  return {
    labels,
    steps: inTurn([
      replacing,
      pruned.map(({ name }) =>
        deletePoolStep(context, name, 'which the config does not list', totalOf(sizes.get(name))),
      ),
      spent.length > 0 ? [{ ...forget, harmless: true, optional: true }] : [],
    ]),
    notes: (prune ? [] : unlisted).map(
      ({ name }) => `Pool ${name} is not in the config and is left as it is. --prune deletes it.`,
    ),
    warnings,
  };
}

function keptFor({ cluster, sizes }: Observed, pool: Pool, wanted: WantedPool): WantedPool {
  // What a failed creation or a delete under way leaves is not a size that anyone chose.
  if (pool.status === 'ERROR' || pool.status === 'STOPPING')
    return readKept(cluster, pool.name) ?? keptOf(pool, wanted, undefined);
  const perZone = sizes.get(pool.name);
  const zones = Math.min((wanted.nodeLocations ?? pool.locations).length, perZone?.length ?? 1) || 1;
  const kept = keptOf(pool, wanted, perZone && Math.ceil((totalOf(perZone) ?? 0) / zones));
  if (perZone || (wanted.nodes !== undefined && !(wanted.autoscaling ?? kept.autoscaling))) return kept;
  throw new GketestError(
    'refused',
    `The size of pool ${pool.name} cannot be read, so a replacement might shrink it.`,
    {
      hint: 'Give the account compute.instanceGroupManagers.list, or access to the Kubernetes API.',
    },
  );
}

/** Whether GKE's own pods can run on a pool with these taints. */
function isUntainted(taints: string[] = []): boolean {
  return taints.every((taint) => taint.endsWith(':PreferNoSchedule'));
}

/** The pools that can host GKE's own pods once new pools have been added and the others changed in place. */
function untaintedPools(
  config: Config,
  { cluster, sizes }: Observed,
  replacements: Replacement[],
): Set<string> {
  const names = new Set([...cluster.nodePools.map(({ name }) => name), ...Object.keys(config.pools)]);
  const hosts = [...names].filter((name) => {
    const live = cluster.nodePools.find((pool) => pool.name === name);
    const wanted = replacements.some(({ pool }) => pool === live) ? undefined : config.pools[name];
    const size = (live?.autoscaling?.enabled ? undefined : wanted?.nodes) ?? totalOf(sizes.get(name));
    return (
      live?.status !== 'ERROR' && size !== 0 && isUntainted(wanted?.taints ?? (live && livePool(live).taints))
    );
  });
  return new Set(hosts);
}

function needsReplace(replacements: Replacement[]): GketestError {
  const lines = replacements.map(({ pool, differences }) => {
    if (pool.status === 'ERROR')
      return `Pool ${pool.name} is broken: ${pool.statusMessage ?? 'its status is ERROR'}`;
    const keys = differences.filter((difference) => difference.class === 'new-pool').map(({ key }) => key);
    return `Pool ${pool.name} needs a new pool to change ${keys.join(', ')}.`;
  });
  return new GketestError('refused', `${lines.join('\n')}\nNothing was changed.`, {
    hint: 'Add --replace to delete such a pool and create it again. Its nodes and their local disks are lost.',
  });
}

function lastUntainted({ name }: Pool): GketestError {
  return new GketestError(
    'refused',
    `Pool ${name} is the last untainted pool, so GKE's own pods would have nowhere to run.`,
    {
      hint: 'Add another untainted pool to the config, or destroy the cluster and deploy it again.',
    },
  );
}
