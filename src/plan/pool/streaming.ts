import { DEFAULT_POOL } from '../../config/defaults.js';
import type { Config } from '../../config/types.js';
import type { Cluster } from '../../gcloud/replies.js';
import { poolCommand } from '../invocation.js';
import { type GkeStep, type Observed, type PlanContext, totalOf } from '../step.js';
import { livePool } from './live.js';

export function streamsByDefault({ nodePoolDefaults }: Cluster): boolean {
  return nodePoolDefaults?.nodeConfigDefaults?.gcfsConfig?.enabled ?? false;
}

/**
 * A pool follows a change of the cluster's default unless it was given a value of its own, as the first pool
 * never is. These steps give one to the pools that are right already and must stay so.
 */
export function streamingPins(context: PlanContext, config: Config, { cluster, sizes }: Observed): GkeStep[] {
  const before = streamsByDefault(cluster);
  if (config.imageStreaming !== !before) return [];
  return cluster.nodePools
    .filter(
      (pool) =>
        config.pools[pool.name]?.imageStreaming === before && livePool(pool).imageStreaming === before,
    )
    .filter((pool) => !pool.config.gcfsConfig || pool.name === DEFAULT_POOL)
    .map(({ name }) => ({
      id: `update/${name}/imageStreaming`,
      description: `Keep image streaming ${before ? 'on' : 'off'} in pool ${name}`,
      ...poolCommand(context, 'update', name, [`--${before ? '' : 'no-'}enable-image-streaming`]),
      pool: name,
      operationTypes: ['UPGRADE_NODES', 'UPDATE_CLUSTER'],
      nodes: totalOf(sizes.get(name)),
    }));
}
