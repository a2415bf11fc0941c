// What pools take from their cluster's defaults, now and when those change.
import { isDeepStrictEqual } from 'node:util';
import { replaceOutdated } from './machines.js';
import { holdsNodes } from './maintenance.js';
import { type Cluster, isAutopilot, type Pool, totalSize } from './model.js';
import { beginOperation } from './operations.js';
import type { NodeConfig } from './schemas.js';

/** The cluster's containerd options and streaming, except where the pool sets the same one. */
export function inherited({ spec }: Pick<Cluster, 'spec'>, own: Pool['own']): NodeConfig {
  const defaults = spec.nodePoolDefaults?.nodeConfigDefaults;
  const containerd = { ...defaults?.containerdConfig, ...own.containerdConfig };
  return {
    containerdConfig: Object.keys(containerd).length > 0 ? containerd : undefined,
    gcfsConfig: own.gcfsConfig ?? defaults?.gcfsConfig,
  };
}

function effects({ containerdConfig, gcfsConfig }: NodeConfig): unknown[] {
  return [containerdConfig, gcfsConfig?.enabled ?? false];
}

/** Pools that a change reaches get new nodes in operations of their own, unless an exclusion holds them. */
export function followCluster(cluster: Cluster, reachesAll: boolean): void {
  for (const pool of cluster.pools.values()) {
    const before = pool.config;
    pool.config = { ...before, ...inherited(cluster, pool.own) };
    if (isAutopilot(cluster)) pool.config.tags = cluster.spec.nodePoolAutoConfig?.networkTags?.tags;
    if (!reachesAll && isDeepStrictEqual(effects(before), effects(pool.config))) continue;
    pool.generation++;
    if (holdsNodes(cluster) || totalSize(pool.groups) === 0) continue;
    beginOperation(cluster, {
      type: 'UPGRADE_NODES',
      pool: pool.name,
      work: (timeline) => replaceOutdated(pool, timeline),
    });
  }
}
