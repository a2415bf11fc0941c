import type { RunResult } from '../process/run.js';
import { backoffMs, sleep } from '../process/wait.js';
import { kindOf, neverReached, TOKEN_AWAY } from './kube-error.js';
import type { Site } from './site.js';
import { renewToken } from './token-cache.js';

const RETRIES = 5;
/** About five minutes: the cluster is not at fault. */
const TOKEN_RETRIES = 12;

// A cluster that is gone takes half a minute to fail each time, and somebody is waiting.
const USER_PATIENCE_MS = 30_000;

type Attempt = () => Promise<RunResult>;

/** Tries once more with a new token if the server refuses one. If gcloud has none, the result gains its reason. */
export async function withRenewal(
  site: Site,
  signal: AbortSignal | undefined,
  attempt: Attempt,
): Promise<RunResult> {
  const result = await attempt();
  if (!wasRefused(result)) return result;
  const reason = await renewToken(site, signal);
  return reason === undefined ? attempt() : explained(result, reason);
}

/** gketest's own calls. One that is not `repeatable` is tried again only if it can have had no effect. */
export async function retryOwnCall(
  site: Site,
  { repeatable, signal }: { repeatable: boolean; signal: AbortSignal | undefined },
  attempt: Attempt,
): Promise<RunResult> {
  for (let retries = 0; ; retries++) {
    const result = await withRenewal(site, signal, attempt);
    if (result.exitCode === 0 || retries >= (TOKEN_AWAY.test(result.stderr) ? TOKEN_RETRIES : RETRIES))
      return result;
    const passing = repeatable ? ['unreachable', 'transient'].includes(kindOf(result)) : neverReached(result);
    if (!passing) return result;
    await sleep(backoffMs(retries), signal);
  }
}

/** gketest cannot tell what a user's call does, so it repeats only one that never reached the server. */
export async function retryUserCall(
  site: Site,
  {
    repeatable,
    passthrough,
    signal,
  }: { repeatable: boolean; passthrough: boolean | undefined; signal: AbortSignal },
  attempt: Attempt,
): Promise<RunResult> {
  for (let retries = 0, failingSince = 0; ; retries++) {
    const result = await attempt();
    if (result.exitCode === 0) return result;
    if (wasRefused(result)) {
      // For the next call's sake: the refused token would be served until it expired.
      const reason = await renewToken(site, signal);
      if (reason === undefined) return result;
      if (passthrough) site.emit({ type: 'warning', message: reason.replace(/^gketest: /, '') });
      return explained(result, reason);
    }
    failingSince ||= performance.now();
    const patient = retries < RETRIES && performance.now() - failingSince < USER_PATIENCE_MS;
    if (!repeatable || !patient || !neverReached(result)) return result;
    site.emit({ type: 'note', message: 'The cluster could not be reached. Trying again.' });
    await sleep(backoffMs(retries), signal);
  }
}

function wasRefused(result: RunResult): boolean {
  return result.exitCode !== 0 && kindOf(result) === 'unauthorized';
}

function explained(result: RunResult, reason: string): RunResult {
  return { ...result, stderr: `${result.stderr}${reason}\n` };
}
