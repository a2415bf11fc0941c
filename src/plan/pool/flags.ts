import { DEFAULTS } from '../../config/defaults.js';
import type { Accelerator, Autoscaling, Channel, LocalSsds, PoolConfig } from '../../config/types.js';
import { type Flag, fileFlag, pairs, switchFlag, valueFlag } from '../invocation.js';

/** GKE upgrades at most this many nodes of a pool at once, and never adds more than the pool has. */
const MAX_SURGE = 20;

/** The flags that `clusters create` and `node-pools create` share. */
export function machineFlags(
  pool: PoolConfig,
  serviceAccount: string | undefined,
  channel: Channel | undefined,
): Flag[] {
  const hasMetadata = Object.keys(pool.metadata ?? {}).length > 0;
  return [
    `--machine-type=${pool.machineType ?? DEFAULTS.machineType}`,
    ...valueFlag('image-type', pool.imageType),
    ...diskFlags(pool),
    ...localSsdFlags(pool.localSsds),
    ...(pool.spot ? ['--spot'] : []),
    ...valueFlag('node-taints', pool.taints?.join(',') || undefined),
    ...valueFlag('node-labels', pairs(pool.labels ?? {}) || undefined),
    // A flags file needs no escaping, and keeps large values out of the argument list.
    ...fileFlag('flags-file', hasMetadata ? { '--metadata': pool.metadata } : undefined),
    ...valueFlag('service-account', serviceAccount),
    ...(pool.autoscaling ? autoscalingFlags(pool.autoscaling) : []),
    ...fileFlag('system-config-from-file', pool.systemConfig),
    ...(pool.accelerator ? [acceleratorFlag(pool.accelerator)] : []),
    ...(pool.surge ? surgeFlags(pool.surge) : []),
    ...(channel === 'none' ? managementFlags(false) : []),
    ...(pool.gcloudFlags ?? []),
  ];
}

export function diskFlags({ diskType, diskSizeGb }: PoolConfig): string[] {
  return [...valueFlag('disk-type', diskType), ...valueFlag('disk-size', diskSizeGb && `${diskSizeGb}GB`)];
}

function localSsdFlags(ssds: LocalSsds | undefined): string[] {
  if (!ssds || ssds.count === 0) return [];
  const flag = {
    block: '--local-nvme-ssd-block=count=',
    ephemeral: '--ephemeral-storage-local-ssd=count=',
    scsi: '--local-ssd-count=',
  }[ssds.mode];
  return [`${flag}${ssds.count}`];
}

export function autoscalingFlags(limits: Autoscaling): string[] {
  return 'min' in limits
    ? ['--enable-autoscaling', `--min-nodes=${limits.min}`, `--max-nodes=${limits.max}`]
    : [
        '--enable-autoscaling',
        `--total-min-nodes=${limits.totalMin}`,
        `--total-max-nodes=${limits.totalMax}`,
      ];
}

export function acceleratorFlag({ type, count, driverVersion = 'default' }: Accelerator): string {
  return `--accelerator=type=${type},count=${count},gpu-driver-version=${driverVersion}`;
}

export function surgeOf(surge: number | 'all'): number {
  return surge === 'all' ? MAX_SURGE : surge;
}

export function surgeFlags(surge: number | 'all'): string[] {
  return [`--max-surge-upgrade=${surgeOf(surge)}`, '--max-unavailable-upgrade=0'];
}

export function managementFlags(on: boolean): string[] {
  return [...switchFlag('enable-autoupgrade', on), ...switchFlag('enable-autorepair', on)];
}

/** The size per zone of a new pool. Left to us, it lies within the limits: the autoscaler does not grow a pool to its minimum. */
export function initialSize({ nodes, autoscaling }: PoolConfig, zones: number): number {
  if (nodes !== undefined || !autoscaling) return nodes ?? DEFAULTS.nodes;
  const [min, max] =
    'min' in autoscaling
      ? [autoscaling.min, autoscaling.max]
      : [Math.ceil(autoscaling.totalMin / zones), Math.floor(autoscaling.totalMax / zones)];
  return Math.max(min, Math.min(DEFAULTS.nodes, max));
}
