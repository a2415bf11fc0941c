import { mergeSettings } from './merge.js';
import type { WantedPool } from './settings/pool.js';
import type { Config, PoolConfig } from './types.js';
import { compareVersions, matchesVersion } from './version.js';

const FIRST_UBUNTU_STREAMING = '1.35.0-gke.1403000';

/** A pool's settings with the cluster's beneath them. What neither sets stays absent. */
export function effectivePool(config: Config, name: string): PoolConfig {
  const pool: PoolConfig = { ...(Object.hasOwn(config.pools, name) ? config.pools[name] : {}) };
  if (config.metadata) pool.metadata = { ...config.metadata, ...pool.metadata };
  if (config.containerd) pool.containerd = mergeSettings(config.containerd, pool.containerd);
  if (config.imageStreaming !== undefined) pool.imageStreaming ??= config.imageStreaming;
  if (config.serviceAccount) pool.serviceAccount ??= config.serviceAccount;
  for (const key of ['tags', 'scopes'] as const) {
    if (config[key]) pool[key] = [...new Set([...config[key], ...(pool[key] ?? [])])];
  }
  return pool;
}

/** With what the cluster's zones, channel and workload identity mean for it. */
export function wantedPool(config: Config, name: string): WantedPool {
  const { nodeLocations, channel, workloadIdentity } = config;
  // Moving the cluster's own zones would move every pool, those with zones of their own too.
  return {
    nodeLocations,
    autoUpgrade: channel && channel !== 'none',
    workloadIdentity,
    ...effectivePool(config, name),
  };
}

/** Why this image cannot stream at this version, and what to do. With no image type, GKE chooses one that can. */
export function streamingObstacle(imageType = 'cos_containerd', version = 'default'): string | undefined {
  const image = imageType.toLowerCase();
  const ways = 'cos_containerd, or set imageStreaming: false on this pool.';
  if (image === 'cos_containerd') return undefined;
  if (image !== 'ubuntu_containerd') return `${image} cannot stream images. Use ${ways}`;
  const first = FIRST_UBUNTU_STREAMING;
  if (matchesVersion(first, version) || compareVersions(version, first) > 0) return undefined;
  return `${image} cannot stream images before version ${first}. Ask for such a version, use ${ways}`;
}
