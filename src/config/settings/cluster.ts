import type { Config } from '../types.js';
import { FEATURES } from './features.js';
import { NETWORK } from './network.js';
import { NODE_DEFAULTS } from './node-defaults.js';
import type { Flag, Setting } from './setting.js';

export interface ClusterSetting<Value> extends Setting<Value, Config> {
  /** Without it, only the pools have this setting. */
  applies?(config: Config): unknown;
  /** Why Autopilot cannot have this value, or true if it has it unasked. */
  autopilot?(value: Value): string | boolean;
  /** The change must come before those of the pools. Others come after. */
  early?(value: Value): boolean;
  /** Steps inside the cluster wait for the change: the API may be out of reach, or incomplete, until then. */
  opensEndpoint?: true;
  /** The flags of an update, for what the create request cannot say. */
  afterCreate?(value: Value): Flag[];
}

export type ClusterSettings = { [Key in keyof Config]?: ClusterSetting<NonNullable<Config[Key]>> };

export const CLUSTER_ENTRIES = { ...FEATURES, ...NETWORK, ...NODE_DEFAULTS };
export const CLUSTER_SETTINGS = CLUSTER_ENTRIES as Record<string, ClusterSetting<unknown>>;

/** The settings of a config that gketest has to ask of the cluster itself. */
export function clusterSettings(config: Config): typeof CLUSTER_SETTINGS {
  const asked = Object.entries(CLUSTER_SETTINGS).filter(([key, { applies = () => true, autopilot }]) => {
    const value = config[key as keyof Config];
    return value !== undefined && applies(config) && !(config.autopilot && autopilot?.(value));
  });
  return Object.fromEntries(asked);
}
