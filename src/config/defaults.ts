import type { RateLimit } from './types.js';

export const DEFAULT_POOL = 'default-pool';

/** These apply only when something is created. A resolved config never holds them. */
export const DEFAULTS = {
  nodes: 1,
  machineType: 'e2-standard-2',
  ttl: '12h',
  runTtl: '4h',
  rateLimit: { callsPerSecond: 5, queueSize: 1000, stableProbes: 5 } satisfies RateLimit,
};
