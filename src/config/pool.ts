import { mergeSettings } from './merge.js';
import type { Config, PoolConfig } from './types.js';

/** A pool's settings with the cluster's beneath them. What neither sets stays absent. */
export function effectivePool(config: Config, name: string): PoolConfig {
  const pool: PoolConfig = { ...(Object.hasOwn(config.pools, name) ? config.pools[name] : {}) };
  if (config.metadata) pool.metadata = { ...config.metadata, ...pool.metadata };
  if (config.containerd) pool.containerd = mergeSettings(config.containerd, pool.containerd);
  if (config.imageStreaming !== undefined) pool.imageStreaming ??= config.imageStreaming;
  return pool;
}

/** With no image type, GKE chooses one that can. */
export function canStreamImages(imageType: string | undefined): boolean {
  return !imageType || imageType.toLowerCase() === 'cos_containerd';
}
