import { parseDuration } from '../config/duration.js';
import type { RunResult } from '../process/run.js';
import { call } from './environment.js';
import type { Handle } from './handle.js';
import type { ToolOptions } from './options.js';

/** The user's own kubectl or helm call. It stays out of the command log, since its arguments may hold secrets. */
export function toolCall(
  handle: Handle,
  program: 'kubectl' | 'helm',
  args: string[],
  options: ToolOptions,
): Promise<RunResult> {
  const { environment } = handle;
  const { signal, timeout = environment.options.timeout, reject = true, ...rest } = options;
  // The queue has the deadline, because it knows what a held call waits for.
  const undated = { ...environment, options: { ...environment.options, timeout: undefined } };
  return call(undated, { signal }, async (session) => {
    const timeoutMs = timeout === undefined ? undefined : parseDuration(timeout);
    const kube = handle.kube(session);
    const result = await kube.userCall(program, args, { ...rest, signal: session.signal, timeoutMs });
    if (reject && result.exitCode !== 0) throw kube.errorOf(result);
    return result;
  });
}
