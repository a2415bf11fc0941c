import type { Kube } from '../kube/kube.js';
import { sleep, withScope } from '../process/wait.js';

const PROBE_EVERY_MS = 2500;

/** Runs `work`, and measures to within a probe or two how long the Kubernetes API did not answer meanwhile. */
export function measureOutage(
  kube: Kube | undefined,
  outer: AbortSignal,
  work: () => Promise<unknown>,
): Promise<number | null> {
  if (!kube) return work().then(() => null);
  return withScope(outer, async (scope) => {
    let downMs = 0;
    let downSince: number | undefined;
    const watch = async (): Promise<void> => {
      for (;;) {
        await sleep(PROBE_EVERY_MS, scope.signal);
        const askedAt = Date.now();
        const up = await kube.probe(scope.signal);
        if (up && downSince !== undefined) downMs += askedAt - downSince;
        downSince = up ? undefined : (downSince ?? askedAt);
      }
    };
    // It ends only by abort or a lost login, and the work meets either of those itself.
    const watching = watch().catch(() => {});
    await work();
    scope.abort();
    await watching;
    return Math.round((downMs + (downSince === undefined ? 0 : Date.now() - downSince)) / 100) / 10;
  });
}
