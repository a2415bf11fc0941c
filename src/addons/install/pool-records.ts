// Keeps what the cluster holds for each pool in step with the config.
import { isDeepStrictEqual } from 'node:util';
import type { Config, PoolConfig } from '../../config/types.js';
import type { PlannedStep } from '../../model/reports.js';
import type { Context } from '../context.js';
import { entriesOf, type InstallRecord, keyOf, writeEntry, writeEntryArgs } from '../record.js';
import { loaderObjects } from '../sources/bootstrap.js';

export interface Chore extends PlannedStep {
  run(ctx: Context): Promise<void>;
}

/** The pools that the config speaks for. It always lists the default pool, if only with no settings. */
function describedPools(config: Config | undefined): [string, PoolConfig][] {
  return Object.entries(config?.pools ?? {}).filter(([, pool]) => Object.keys(pool).length > 0);
}

export function allowedPodsByPool(
  record: InstallRecord,
  config?: Config,
): Map<string, PoolConfig['allowedPods']> {
  const pools = [...entriesOf(record, 'allowed-pods'), ...describedPools(config)];
  return new Map(pools.map(([name, { allowedPods }]) => [name, allowedPods]));
}

export function poolChores(config: Config, record: InstallRecord): Chore[] {
  const recorded = allowedPodsByPool(record);
  return describedPools(config).flatMap(([name, { bootstrap, allowedPods }]) => [
    ...(isDeepStrictEqual(recorded.get(name), allowedPods) ? [] : [recordAllowedPods(name, allowedPods)]),
    ...(!bootstrap && record.has(keyOf('bootstrap', name)) ? [removeLoader(name)] : []),
  ]);
}

function recordAllowedPods(pool: string, allowedPods: PoolConfig['allowedPods']): Chore {
  const key = keyOf('allowed-pods', pool);
  return {
    description: `${allowedPods ? 'Record' : 'Forget'} the pods allowed on pool ${pool}`,
    command: ['kubectl', ...writeEntryArgs(key)],
    run: (ctx) => writeEntry(ctx, key, allowedPods && { allowedPods }),
  };
}

function removeLoader(pool: string): Chore {
  const [{ metadata }] = loaderObjects(pool);
  const args = [
    'delete',
    'daemonset,configmap',
    metadata.name,
    `--namespace=${metadata.namespace}`,
    '--ignore-not-found',
  ];
  return {
    description: `Remove the bootstrap of pool ${pool}; what it did to the present nodes stays`,
    command: ['kubectl', ...args],
    run: async (ctx) => {
      await ctx.kube.kubectl(args, { signal: ctx.signal, retry: true });
      await writeEntry(ctx, keyOf('bootstrap', pool));
    },
  };
}
