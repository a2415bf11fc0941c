import { type Deadline, sleep, withDeadline, withScope } from '../../process/wait.js';

/** Waits for a promise that knows nothing of `signal`. */
export async function until(promise: Promise<unknown>, signal: AbortSignal): Promise<void> {
  await withScope(signal, (scope) => Promise.race([promise, sleep(Number.POSITIVE_INFINITY, scope.signal)]));
}

/** Runs `work` at once, under a deadline whose clock starts with `start`. If `start` fails, so does the work. */
export async function withLateDeadline(
  deadline: Deadline,
  start: Promise<void>,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  await withScope(deadline.signal, (scope) => {
    const { signal } = scope;
    until(start, signal)
      .then(() => withDeadline({ ...deadline, signal }, (clock) => sleep(Number.POSITIVE_INFINITY, clock)))
      .catch((reason: unknown) => scope.abort(reason));
    return work(signal);
  });
}
