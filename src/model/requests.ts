// What callers ask of a cluster, beyond its config.
import type { Autoscaling } from '../config/types.js';

export interface PoolSize {
  /** Per zone. */
  nodes?: number | undefined;
  /** New limits, or false to turn autoscaling off. */
  autoscaling?: Autoscaling | false | undefined;
}

export interface UpgradeRequest {
  /** A version, the start of one, or an alias. Without it: catch pools up, or else go one minor. */
  to?: string | undefined;
  /** The pools to upgrade; all by default. */
  pools?: string[] | undefined;
  controlPlaneOnly?: boolean | undefined;
  /** How many nodes of a pool are replaced at once. The pools keep the setting. */
  surge?: number | 'all' | undefined;
}

export interface DestroySettings {
  /** False to return once GKE has accepted the delete. */
  wait?: boolean | undefined;
  keepDisks?: boolean | undefined;
  /** Delete the cluster only if it was deployed with this id. Any other counts as absent. */
  runId?: string | undefined;
}

export interface ReplaceSettings {
  /** Evict the node's pods first. */
  drain?: boolean | undefined;
  /** False to return once the new machine is requested. */
  wait?: boolean | undefined;
}
