import type { PoolConfig } from '../types.js';
import { MACHINE } from './machine.js';
import { NODES } from './nodes.js';
import type { Setting, Table } from './setting.js';

/** A pool's settings together with those of the cluster that reach it. */
export interface WantedPool extends PoolConfig {
  autoUpgrade?: boolean;
  autoRepair?: boolean;
  workloadIdentity?: boolean;
}

export type PoolSettings = { [Key in keyof WantedPool]?: Setting<NonNullable<WantedPool[Key]>, WantedPool> };

export const POOL_ENTRIES = { ...MACHINE, ...NODES } satisfies Required<PoolSettings>;
export const POOL_SETTINGS = POOL_ENTRIES as Table<WantedPool>;
