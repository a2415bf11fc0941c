// The steps that delete pools: to replace them, or because the config no longer lists them.
import type { Config } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import type { Pool } from '../../gcloud/replies.js';
import { inTurn, type Observed, type Plan, type PlanContext, type Step, totalOf } from '../step.js';
import type { Difference, WantedPool } from './differences.js';
import { inheritedFrom, isUntainted, taintsOf } from './live.js';
import { createPoolStep, deletePoolStep, withChanges } from './steps.js';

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

export function planRemovals(
  context: PlanContext,
  config: Config,
  observed: Observed,
  replacements: Replacement[],
  { replace, prune }: Permissions,
): Plan {
  const { cluster, sizes } = observed;
  if (replacements.length > 0 && !replace) throw needsReplace(replacements);
  const unlisted = cluster.nodePools.filter(
    (pool) => !Object.hasOwn(config.pools, pool.name) && !pool.autoscaling?.autoprovisioned,
  );
  const pruned = prune === true ? unlisted : [];

  // Untainted pools are replaced one at a time, and pruned after that, so one of them must remain each time.
  const hosts = untaintedPools(config, observed, replacements);
  const needsHost = ({ pool }: Replacement): boolean => isUntainted(taintsOf(pool));
  for (const { pool, wanted } of replacements.filter(needsHost)) {
    if (hosts.delete(pool.name) && hosts.size === 0) throw lastUntainted(pool);
    if (isUntainted(wanted.taints) && wanted.nodes !== 0) hosts.add(pool.name);
  }
  for (const pool of pruned) if (hosts.delete(pool.name) && hosts.size === 0) throw lastUntainted(pool);

  const stepsFor = (replacement: Replacement): Step[] =>
    replacementSteps(context, replacement, sizes.get(replacement.pool.name));
  return {
    steps: inTurn([
      [
        ...replacements
          .filter((replacement) => !needsHost(replacement))
          .flatMap((each) => inTurn(stepsFor(each))),
        ...inTurn(replacements.filter(needsHost).flatMap(stepsFor)),
      ],
      pruned.map(({ name }) =>
        deletePoolStep(context, name, 'which the config does not list', totalOf(sizes.get(name))),
      ),
    ]),
    notes: (prune ? [] : unlisted).map(
      ({ name }) => `Pool ${name} is not in the config and is left as it is. --prune deletes it.`,
    ),
  };
}

function replacementSteps(
  context: PlanContext,
  { pool, wanted, differences }: Replacement,
  perZone: number[] | undefined,
): Step[] {
  const set = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value !== undefined));
  const next: WantedPool = { ...inheritedFrom(pool, wanted), ...set };
  const zones = next.nodeLocations?.length || 1;
  const total = totalOf(perZone);
  const fixed = next.autoscaling ? undefined : wanted.nodes;
  // What a failed creation left is not a size that anyone chose.
  const liveSize =
    pool.status === 'ERROR' || total === undefined
      ? undefined
      : Math.ceil(total / Math.min(zones, perZone?.length || 1));
  if (liveSize === undefined && fixed === undefined && pool.status !== 'ERROR') {
    throw new GketestError(
      'refused',
      `The size of pool ${pool.name} cannot be read, so a replacement might shrink it.`,
      {
        hint: 'Give the account compute.instanceGroupManagers.list, or access to the Kubernetes API.',
      },
    );
  }
  const nodes = fixed ?? liveSize ?? wanted.nodes;
  const create = createPoolStep(context, pool.name, { ...next, nodes }, zones);
  const ifUndone =
    `The replacement of pool ${pool.name} is unfinished. If the pool is gone, the next deploy makes it from the ` +
    `config alone; add --set pools.${pool.name}.nodes=${create.sizeAfter} to give it the size that it should have had.`;
  return [
    withChanges(deletePoolStep(context, pool.name, 'to replace it', total), differences),
    { ...create, ifUndone },
  ].map((step) => ({ ...step, inseparable: true }));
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
    return live?.status !== 'ERROR' && size !== 0 && isUntainted(wanted?.taints ?? (live && taintsOf(live)));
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
