import { parseDuration } from '../config/duration.js';
import type { Place } from '../gcloud/clusters.js';
import { inside } from '../model/connect.js';
import type { RunResult } from '../process/run.js';
import { call, type Environment } from './environment.js';
import type { Handle } from './handle.js';
import type { CallOptions, ToolOptions } from './options.js';

/** The user's own kubectl or helm call. It stays out of the command log, since its arguments may hold secrets. */
export function toolCall(
  environment: Environment,
  place: Place,
  program: 'kubectl' | 'helm',
  args: string[],
  options: ToolOptions,
): Promise<RunResult> {
  const { signal, timeout = environment.options.timeout, reject = true, ...rest } = options;
  // The queue has the deadline, because it knows what a held call waits for.
  const undated = { ...environment, options: { ...environment.options, timeout: undefined } };
  return call(undated, { signal }, async (session) => {
    const timeoutMs = timeout === undefined ? undefined : parseDuration(timeout);
    const { kube } = inside(session, place);
    const result = await kube.userCall(program, args, { ...rest, signal: session.signal, timeoutMs });
    if (reject && result.exitCode !== 0) throw kube.errorOf(result);
    return result;
  });
}

/** What `work` throws, such as a failed assertion, is the caller's own and comes back as it is. */
export function pausedCall<T>(
  handle: Handle,
  place: Place,
  work: () => Promise<T>,
  options: CallOptions,
): Promise<T> {
  let thrown: { error: unknown } | undefined;
  const watched = async (): Promise<T> => {
    try {
      return await work();
    } catch (error) {
      thrown = { error };
      throw error;
    }
  };
  return handle
    .perform(options, (session) =>
      inside(session, place).kube.pause('pauseApi', watched, { signal: session.signal }),
    )
    .catch((error: unknown) => Promise.reject(thrown ? thrown.error : error));
}
