import { maskSecrets } from '../../config/mask.js';
import { POOL_SETTINGS, type WantedPool } from '../../config/settings/pool.js';
import { type Departure, departures } from '../../config/settings/setting.js';
import type { Pool } from '../../gcloud/replies.js';
import type { Change, ChangeClass } from '../../model/reports.js';
import { livePool } from './live.js';

export type Difference = Change & Pick<Departure, 'key' | 'flags'>;

const LONGEST_SHOWN = 200;

/** Where a live pool departs from what the user set. */
export function poolDifferences(wanted: WantedPool, pool: Pool, perZone: number[] | undefined): Difference[] {
  const size = perZone && new Set(perZone).size === 1 ? perZone[0] : perZone;
  const live = { ...livePool(pool), nodes: size as number };
  // The size of an autoscaled pool belongs to the autoscaler.
  const nodes = (wanted.autoscaling ?? live.autoscaling) ? undefined : wanted.nodes;
  const found = departures(POOL_SETTINGS, { ...wanted, nodes }, live);
  if (pool.status === 'ERROR')
    found.unshift({ key: 'status', how: 'new-pool', from: 'ERROR', to: 'RUNNING', flags: [] });
  return found.map(({ key, how, from, to, flags }) => {
    const setting = `pools.${pool.name}.${key}`;
    return { key, flags, setting, class: how as ChangeClass, from: shown(from), to: shown(to) };
  });
}

/** A value as a plan shows it: no secrets, and no pages of text. */
export function shown(value: unknown): unknown {
  const shorten = (_key: string, item: unknown): unknown =>
    typeof item === 'string' && item.length > LONGEST_SHOWN ? `(${Buffer.byteLength(item)} bytes)` : item;
  return JSON.parse(JSON.stringify(maskSecrets(value ?? null), shorten));
}
