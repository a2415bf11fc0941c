// What the stock commands return. `--json` prints these as they are.
import type { ErrorCode } from '../errors.js';
import type { ClusterSummary } from './reports.js';

/** `unfit`: too old, unhealthy or left half-done, so the next `fill` deletes it. */
export type StockState = 'ready' | 'building' | 'taken' | 'unfit' | 'unreachable' | 'deleting';

export interface StockCluster extends ClusterSummary {
  state: StockState;
  /** Why it is `unfit` or `unreachable`. */
  reason: string | null;
  /** Null without a config that names its stock. */
  matchesConfig: boolean | null;
}

export interface StockSummary {
  name: string;
  ready: number;
  building: number;
  taken: number;
  clusters: StockCluster[];
}

export interface StockList {
  stocks: StockSummary[];
  /** Zones that did not answer: clusters may be missing from the list. */
  unreachable: string[];
}

export interface DrainResult {
  /** The stock's. */
  name: string;
  deleted: { name: string; location: string; reason: string }[];
  /** Clusters that were to go, but whose API did not answer. `gc` deletes them once they have expired. */
  skipped: { name: string; location: string; reason: string }[];
  /** Builds and deletes that failed. They do not stop the others, and are not thrown. */
  failed: { name: string; code: ErrorCode; message: string; hint: string | null }[];
  /** Zones that did not answer. Clusters of the stock may remain there. */
  unreachable: string[];
}

export interface FillResult extends DrainResult {
  size: number;
  /** How many clusters of this config are ready now. */
  ready: number;
  /** How many another `fill` is still building. */
  building: number;
  built: { name: string; location: string }[];
}
