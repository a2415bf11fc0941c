/// <reference types="node" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />

export type { CheckResult } from './addons/health/check.js';
export type { ConfigInput, PoolInput } from './config/input.js';
export type { Autoscaling, Config, PoolConfig } from './config/types.js';
export type { LogsResult } from './diagnostics/save.js';
export { type ErrorCode, GketestError } from './errors.js';
export type { GketestEvent } from './events.js';
export { collectGarbage, type GcOptions, planGarbageCollection } from './library/gc.js';
export { GkeCluster } from './library/gke-cluster.js';
export { GkeGroup } from './library/gke-group.js';
export type { CallOptions, DeployOptions, Options, ToolOptions } from './library/options.js';
export { listClusters, listVersions } from './library/project.js';
export { readConfig } from './library/read-config.js';
export {
  drainStock,
  type FillOptions,
  fillStock,
  listStocks,
  planStockDrain,
  planStockFill,
} from './library/stock.js';
export type * from './model/gc-report.js';
export type * from './model/reports.js';
export type * from './model/requests.js';
export type * from './model/stock-report.js';
export type { RunResult } from './process/run.js';
