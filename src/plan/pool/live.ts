// A live pool's settings, in the config's own form.
import { parseTaint } from '../../config/taint.js';
import type { Accelerator, Autoscaling, Config, LocalSsds, PoolConfig } from '../../config/types.js';
import type { Cluster, Pool } from '../../gcloud/replies.js';
import { channelOf } from '../cluster/versions.js';

/** The label and taint keys that GKE adds by itself: for GPUs, Arm, Windows, gVisor and the like. */
const GKE_KEY =
  /^(nvidia\.com|google\.com|(node\.)?kubernetes\.io|([\w-]+\.)*gke\.io)\/|^cloud\.google\.com\/gke-/;

export function isGkeKey(key: string): boolean {
  return GKE_KEY.test(key);
}

export function autoscalingOf({ autoscaling }: Pool): Autoscaling | undefined {
  if (!autoscaling?.enabled) return undefined;
  const { minNodeCount = 0, maxNodeCount = 0, totalMinNodeCount = 0, totalMaxNodeCount = 0 } = autoscaling;
  return totalMaxNodeCount > 0
    ? { totalMin: totalMinNodeCount, totalMax: totalMaxNodeCount }
    : { min: minNodeCount, max: maxNodeCount };
}

export function describeLimits(limits: Autoscaling): string {
  return 'min' in limits
    ? `${limits.min} to ${limits.max} nodes`
    : `${limits.totalMin} to ${limits.totalMax} nodes in all`;
}

export function taintsOf({ config }: Pool): string[] {
  return (config.taints ?? []).map(({ key, value = '', effect }) => {
    const spelt = effect.toLowerCase().replace(/(?:^|_)(.)/g, (_all, letter: string) => letter.toUpperCase());
    return `${key}=${value}:${spelt}`;
  });
}

/** Whether GKE's own pods can run on a pool with these taints. */
export function isUntainted(taints: string[] = []): boolean {
  return taints.every((taint) => taint.endsWith(':PreferNoSchedule'));
}

export function localSsdsOf({ config }: Pool): LocalSsds {
  const { localNvmeSsdBlockConfig: block, ephemeralStorageLocalSsdConfig: ephemeral, localSsdCount } = config;
  if (ephemeral?.localSsdCount) return { count: ephemeral.localSsdCount, mode: 'ephemeral' };
  if (localSsdCount) return { count: localSsdCount, mode: 'scsi' };
  return { count: block?.localSsdCount ?? 0, mode: 'block' };
}

export function acceleratorOf({ config }: Pool): Accelerator | undefined {
  const [first] = config.accelerators ?? [];
  if (!first) return undefined;
  const drivers = { DEFAULT: 'default', LATEST: 'latest', INSTALLATION_DISABLED: 'disabled' } as const;
  const live = first.gpuDriverInstallationConfig?.gpuDriverVersion;
  const driverVersion = Object.entries(drivers).find(([name]) => name === live)?.[1];
  return {
    type: first.acceleratorType,
    count: first.acceleratorCount ?? 0,
    ...(driverVersion && { driverVersion }),
  };
}

export function userLabelsOf({ config }: Pool): Record<string, string> {
  return Object.fromEntries(Object.entries(config.labels ?? {}).filter(([key]) => !isGkeKey(key)));
}

function customAccountOf({ config }: Pool): string | undefined {
  return config.serviceAccount === 'default' ? undefined : config.serviceAccount;
}

/**
 * The cluster-wide settings that GKE keeps only on pools, where all pools agree on them. A new pool takes
 * these when the config is silent: gcloud would give it auto-upgrade and Compute Engine's default account.
 */
export function sharedByPools(cluster: Cluster): Pick<Config, 'serviceAccount' | 'channel'> {
  const pools = cluster.nodePools.filter(({ autoscaling }) => !autoscaling?.autoprovisioned);
  const [account, ...others] = new Set(pools.map(customAccountOf));
  const unmanaged = pools.length > 0 && !pools.some(({ management }) => management?.autoUpgrade);
  return {
    serviceAccount: others.length === 0 ? account : undefined,
    channel: unmanaged && channelOf(cluster) === 'none' ? 'none' : undefined,
  };
}

/** What a replacement keeps of the old pool, so that it changes only what the user set. */
export function inheritedFrom(pool: Pool, wanted: PoolConfig): PoolConfig & Pick<Config, 'serviceAccount'> {
  const { machineType, imageType, diskType, diskSizeGb, spot, metadata, gcfsConfig } = pool.config;
  // These suit one machine family only.
  const ofTheMachine = { diskType, localSsds: localSsdsOf(pool), accelerator: acceleratorOf(pool) };
  return {
    ...((wanted.machineType ?? machineType) === machineType && ofTheMachine),
    machineType,
    imageType: imageType?.toLowerCase(),
    diskSizeGb,
    spot,
    metadata,
    nodeLocations: pool.locations,
    imageStreaming: gcfsConfig?.enabled ?? false,
    taints: taintsOf(pool).filter((taint) => !isGkeKey(parseTaint(taint).key)),
    labels: userLabelsOf(pool),
    autoscaling: autoscalingOf(pool),
    surge: pool.upgradeSettings?.maxSurge,
    serviceAccount: customAccountOf(pool),
  };
}
