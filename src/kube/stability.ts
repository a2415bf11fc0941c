import type { Progress } from '../events.js';
import { poll } from '../process/wait.js';

export interface StabilityOptions {
  name: string;
  stableProbes: number;
  timeoutMs: number;
  signal: AbortSignal | undefined;
  progress: Progress;
}

// A control plane that has faltered once is likely to again.
const FACTOR_AFTER_FAILURE = 4;

/** Waits for a run of good probes. `probe` gives what is wrong, or undefined; the queue spaces them. */
export async function waitForGoodProbes(
  { name, stableProbes, timeoutMs, signal, progress }: StabilityOptions,
  probe: (signal: AbortSignal) => Promise<string | undefined>,
): Promise<void> {
  let needed = stableProbes;
  const what = `the API of ${name} to answer steadily`;
  await poll({ what, timeoutMs, signal, progress, maxIntervalMs: 2000 }, async (inner) => {
    for (let good = 0; good < needed; good++) {
      const fault = await probe(inner);
      if (fault === undefined) continue;
      needed = stableProbes * FACTOR_AFTER_FAILURE;
      return fault;
    }
    return undefined;
  });
}
