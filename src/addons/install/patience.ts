// Add-ons are applied while pools come up, which is when GKE's API falters.

import type { Context } from '../../kube/context.js';
import { type PollOptions, poll } from '../../process/wait.js';
import { isDenial, permissionError, stillMissing } from './refusals.js';

const OUTAGE_TIMEOUT_MS = 20 * 60_000;

export interface Patience extends Omit<PollOptions, 'signal'> {
  /** False if a call that was cut off must not be sent again. */
  repeatable?: boolean;
}

/** Like `poll`, but an error that time may cure counts as something still missing. */
export async function pollPatiently(
  { kube, signal }: Context,
  { repeatable = true, ...options }: Patience,
  look: (signal: AbortSignal) => Promise<string | undefined>,
): Promise<void> {
  let serverWasReady = false;
  await poll({ ...options, signal }, async (inner) => {
    const believeDenial = serverWasReady;
    serverWasReady = false;
    try {
      return await look(inner);
    } catch (error) {
      if (isDenial(error) && !believeDenial) {
        // A server that has just restarted denies everything until it has loaded its roles.
        serverWasReady = await kube.probe(inner);
        return 'permission was denied';
      }
      return stillMissing(error, repeatable) ?? Promise.reject(error);
    }
  });
}

/** Does `work`, which must be safe to repeat, as soon as the API allows. `what` completes "may not …". */
export async function throughOutage<T>(ctx: Context, what: string, work: () => Promise<T>): Promise<T> {
  let result: T | undefined;
  const look = async (): Promise<undefined> => {
    result = await work();
  };
  const patience = { what: `the cluster, to ${what}`, timeoutMs: OUTAGE_TIMEOUT_MS };
  await pollPatiently(ctx, patience, look).catch((error: unknown) => {
    throw permissionError(error, what) ?? error;
  });
  return result as T;
}
