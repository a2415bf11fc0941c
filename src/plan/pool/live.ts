// A live pool's settings, in the config's own form.
import { POOL_SETTINGS, type WantedPool } from '../../config/settings/pool.js';
import { liveValues } from '../../config/settings/setting.js';
import type { Autoscaling } from '../../config/types.js';
import type { Cluster, Pool } from '../../gcloud/replies.js';
import { channelOf } from '../cluster/versions.js';

export function livePool(pool: Pool): WantedPool {
  return liveValues(POOL_SETTINGS, pool);
}

export function autoscalingOf(pool: Pool): Autoscaling | undefined {
  return livePool(pool).autoscaling || undefined;
}

export function describeLimits(limits: Autoscaling): string {
  return 'min' in limits
    ? `${limits.min} to ${limits.max} nodes`
    : `${limits.totalMin} to ${limits.totalMax} nodes in all`;
}

/**
 * The cluster-wide settings that GKE keeps only on pools, where all pools agree on them. A new pool takes
 * these when the config is silent: gcloud would give it auto-upgrade and Compute Engine's default account.
 */
export function sharedByPools(cluster: Cluster): WantedPool {
  const pools = cluster.nodePools.filter(({ autoscaling }) => !autoscaling?.autoprovisioned).map(livePool);
  const [account, ...others] = new Set(pools.map(({ serviceAccount }) => serviceAccount));
  const unmanaged = pools.length > 0 && !pools.some(({ autoUpgrade }) => autoUpgrade);
  return {
    serviceAccount: others.length === 0 && account !== 'default' ? account : undefined,
    autoUpgrade: unmanaged && channelOf(cluster) === 'none' ? false : undefined,
  };
}
