import { abortable, type Deadline, sleep, withDeadline, withScope } from '../../process/wait.js';

/** Runs `work` at once, under a deadline whose clock starts with `start`. If `start` fails, so does the work. */
export async function withLateDeadline(
  deadline: Deadline,
  start: Promise<void>,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  await withScope(deadline.signal, (scope) => {
    const { signal } = scope;
    abortable(start, signal)
      .then(() => withDeadline({ ...deadline, signal }, (clock) => sleep(Number.POSITIVE_INFINITY, clock)))
      .catch((reason: unknown) => scope.abort(reason));
    return work(signal);
  });
}
