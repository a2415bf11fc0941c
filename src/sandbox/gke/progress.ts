// The figures in an operation's `progress.metrics`.

const CREATION_STAGES = { CLUSTER_CONFIGURING: 8, CLUSTER_DEPLOYING: 10, CLUSTER_HEALTHCHECKING: 2 };
// GKE's last health check is never counted, even once the operation is done.
const COUNTED_STEPS = 19;

/** A stage appears once it has begun. */
export function creationMetrics(share: number): Record<string, number> {
  const metrics: Record<string, number> = {};
  let steps = Math.round(share * COUNTED_STEPS);
  for (const [stage, total] of Object.entries(CREATION_STAGES)) {
    if (steps >= 0) Object.assign(metrics, { [stage]: Math.min(steps, total), [`${stage}_TOTAL`]: total });
    steps -= total;
  }
  return metrics;
}

export function nodeMetrics(total: number, done: number): Record<string, number> {
  if (total === 0) return { NODES_TOTAL: 0 };
  return {
    NODES_TOTAL: total,
    NODES_FAILED: 0,
    NODES_COMPLETE: done,
    NODES_DONE: done,
    NODE_PDB_DELAY_SECONDS: 0,
  };
}
