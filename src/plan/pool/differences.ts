import { maskSecrets } from '../../config/mask.js';
import type { Channel, PoolConfig } from '../../config/types.js';
import type { Pool } from '../../gcloud/replies.js';
import type { Change, ChangeClass } from '../../model/reports.js';
import { surgeOf } from './flags.js';
import { acceleratorOf, autoscalingOf, isGkeKey, localSsdsOf, taintsOf } from './live.js';
import { satisfies } from './spelling.js';

/** A pool's settings together with those of the cluster that reach it. */
export interface WantedPool extends PoolConfig {
  serviceAccount?: string | undefined;
  channel?: Channel | undefined;
}

export interface Difference extends Change {
  /** The setting's name within the pool. */
  key: string;
}

const LONGEST_SHOWN = 200;

/** Where a live pool departs from what the user set. What the user did not set is no difference. */
export function poolDifferences(wanted: WantedPool, pool: Pool, perZone: number[] | undefined): Difference[] {
  const { config } = pool;
  const found: Difference[] = [];
  const compare = (key: string, kind: ChangeClass, from: unknown, to: unknown, same = from === to): void => {
    if (to === undefined || same) return;
    found.push({ key, setting: `pools.${pool.name}.${key}`, class: kind, from: shown(from), to: shown(to) });
  };
  const compareWhole = (key: string, kind: ChangeClass, from: unknown, to: unknown): void =>
    compare(key, kind, from, to, satisfies(from, to) && satisfies(to, from));
  const compareKeys = (key: string, kind: ChangeClass, from: Record<string, string> = {}, to = {}): void => {
    const changed = Object.entries(to).filter(([name, value]) => from[name] !== value);
    const before = changed.map(([name]) => [name, from[name] ?? null]);
    compare(key, kind, Object.fromEntries(before), Object.fromEntries(changed), changed.length === 0);
  };

  if (pool.status === 'ERROR') compare('status', 'new-pool', pool.status, 'RUNNING');
  compareKeys('metadata', 'new-pool', config.metadata, wanted.metadata);
  compare('spot', 'new-pool', config.spot ?? false, wanted.spot);
  compare('serviceAccount', 'new-pool', config.serviceAccount ?? 'default', wanted.serviceAccount);
  const ssds = localSsdsOf(pool);
  if (ssds.count || wanted.localSsds?.count) compareWhole('localSsds', 'new-pool', ssds, wanted.localSsds);
  const [gpus, wantedGpus] = [acceleratorOf(pool), wanted.accelerator];
  const sameCards = gpus?.type === wantedGpus?.type && gpus?.count === wantedGpus?.count;
  compare(
    'accelerator',
    sameCards ? 'recreates-nodes' : 'new-pool',
    gpus,
    wantedGpus,
    satisfies(gpus, wantedGpus),
  );

  compare('machineType', 'recreates-nodes', config.machineType, wanted.machineType);
  compare('diskType', 'recreates-nodes', config.diskType, wanted.diskType);
  compare('diskSizeGb', 'recreates-nodes', config.diskSizeGb, wanted.diskSizeGb);
  compare('imageType', 'recreates-nodes', config.imageType?.toLowerCase(), wanted.imageType);
  compare('imageStreaming', 'recreates-nodes', config.gcfsConfig?.enabled ?? false, wanted.imageStreaming);
  const { containerdConfig, kubeletConfig, linuxNodeConfig } = config;
  const system = { kubeletConfig, linuxNodeConfig };
  compare(
    'containerd',
    'recreates-nodes',
    containerdConfig,
    wanted.containerd,
    satisfies(containerdConfig, wanted.containerd),
  );
  compare(
    'systemConfig',
    'recreates-nodes',
    system,
    wanted.systemConfig,
    satisfies(system, wanted.systemConfig),
  );

  compareKeys('labels', 'in-place', config.labels, wanted.labels);
  const taints = taintsOf(pool).filter((taint) => !isGkeKey(taint) || wanted.taints?.includes(taint));
  compareWhole('taints', 'in-place', taints, wanted.taints);
  compareWhole('nodeLocations', 'in-place', pool.locations, wanted.nodeLocations);
  compare('surge', 'in-place', pool.upgradeSettings?.maxSurge ?? 0, wanted.surge && surgeOf(wanted.surge));
  const { autoUpgrade = false, autoRepair = false } = pool.management ?? {};
  const managed = wanted.channel && wanted.channel !== 'none';
  compare(
    'autoUpgrade',
    'in-place',
    autoUpgrade,
    managed,
    autoUpgrade === managed && (managed || !autoRepair),
  );

  const limits = autoscalingOf(pool) ?? false;
  const sameLimits =
    Object.entries(limits).sort().join() ===
    Object.entries(wanted.autoscaling ?? {})
      .sort()
      .join();
  compare('autoscaling', 'in-place', limits, wanted.autoscaling, sameLimits);
  // The size of an autoscaled pool belongs to the autoscaler.
  if (!(wanted.autoscaling ?? limits)) {
    const from = perZone && new Set(perZone).size === 1 ? perZone[0] : perZone;
    compare('nodes', 'in-place', from, wanted.nodes);
  }
  return found;
}

/** A value as a plan shows it: no secrets, and no pages of text. */
export function shown(value: unknown): unknown {
  const shorten = (_key: string, item: unknown): unknown =>
    typeof item === 'string' && item.length > LONGEST_SHOWN ? `(${Buffer.byteLength(item)} bytes)` : item;
  return JSON.parse(JSON.stringify(maskSecrets(value ?? null), shorten));
}
