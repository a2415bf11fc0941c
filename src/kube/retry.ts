import type { RunResult } from '../process/run.js';
import { backoffMs, sleep } from '../process/wait.js';
import { kindOf, neverReached } from './kube-error.js';
import type { Site } from './site.js';
import { renewToken } from './token-cache.js';

const RETRIES = 5;

// A cluster that is gone takes half a minute to fail each time, and somebody is waiting.
const USER_PATIENCE_MS = 30_000;

type Attempt = () => Promise<RunResult>;

/** gketest's own calls. One that is not `repeatable` is tried again only if it can have had no effect. */
export async function retryOwnCall(
  site: Site,
  { repeatable, signal }: { repeatable: boolean; signal: AbortSignal | undefined },
  attempt: Attempt,
): Promise<RunResult> {
  let renewed = false;
  for (let retries = 0; ; retries++) {
    const result = await attempt();
    if (result.exitCode === 0 || retries === RETRIES) return result;
    const kind = kindOf(result);
    if (kind === 'unauthorized' && !renewed) {
      renewed = true;
      await renewToken(site, signal);
    } else if (repeatable ? kind === 'unreachable' || kind === 'transient' : neverReached(result)) {
      await sleep(backoffMs(retries), signal);
    } else {
      return result;
    }
  }
}

/** gketest cannot tell what a user's call does, so it repeats only one that never reached the server. */
export async function retryUserCall(
  site: Site,
  { repeatable, signal }: { repeatable: boolean; signal: AbortSignal },
  attempt: Attempt,
): Promise<RunResult> {
  for (let retries = 0, failingSince = 0; ; retries++) {
    const result = await attempt();
    if (result.exitCode === 0) return result;
    // For the next call's sake: the refused token would be served until it expired.
    if (kindOf(result) === 'unauthorized') await renewToken(site, signal);
    failingSince ||= performance.now();
    const patient = retries < RETRIES && performance.now() - failingSince < USER_PATIENCE_MS;
    if (!repeatable || !patient || !neverReached(result)) return result;
    site.emit({ type: 'note', message: 'The cluster could not be reached. Trying again.' });
    await sleep(backoffMs(retries), signal);
  }
}
