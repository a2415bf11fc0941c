import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { GketestError } from '../errors.js';
import type { Progress } from '../events.js';

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Rejects with the signal's reason. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  try {
    await delay(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal });
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  }
}

export interface Deadline {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** Completes "Timed out waiting for …". Called on expiry, so that it can say how things stood. */
  waitingFor: () => string;
}

/** Runs `work` with a signal that aborts at the deadline, with the outer signal, and once `work` has ended. */
export async function withDeadline<T>(
  { timeoutMs, signal, waitingFor }: Deadline,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const expire = (scope: AbortController): void => {
    const seconds = Math.round(timeoutMs / 1000);
    const after = seconds < 120 ? `${seconds}s` : `${Math.round(seconds / 60)}m`;
    scope.abort(new GketestError('timeout', `Timed out after ${after} waiting for ${waitingFor()}.`));
  };
  return withScope(signal, async (scope) => {
    const timer = setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS), scope);
    try {
      return await work(scope.signal);
    } finally {
      clearTimeout(timer);
    }
  });
}

/** Runs `work` with a controller that follows `signal` and aborts once `work` has ended. */
export async function withScope<T>(
  signal: AbortSignal | undefined,
  work: (scope: AbortController) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const scope = new AbortController();
  setMaxListeners(0, scope.signal);
  const follow = (): void => scope.abort(signal?.reason);
  signal?.addEventListener('abort', follow);
  try {
    return await work(scope);
  } finally {
    signal?.removeEventListener('abort', follow);
    scope.abort();
  }
}

/** Runs tasks side by side. The first failure aborts the rest, and is thrown once all have ended. */
export async function sideBySide<T>(
  signal: AbortSignal | undefined,
  tasks: ((signal: AbortSignal) => Promise<T>)[],
): Promise<T[]> {
  return withScope(signal, async (scope) => {
    const failures: unknown[] = [];
    const results = await Promise.all(
      tasks.map((task) =>
        task(scope.signal).catch((error: unknown) => {
          failures.push(error);
          scope.abort(error);
        }),
      ),
    );
    if (failures.length > 0) throw failures[0];
    return results as T[];
  });
}

export interface PollOptions {
  /** Completes "Timed out waiting for …". */
  what: string;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  progress?: Progress | undefined;
  /** The first pause between looks. Pauses grow by a quarter each time, up to `maxIntervalMs`. */
  intervalMs?: number;
  maxIntervalMs?: number;
}

/** Looks until `pending` returns nothing. Any text it returns says what is still missing. */
export async function poll(
  { what, timeoutMs, signal, progress, intervalMs = 250, maxIntervalMs = 3000 }: PollOptions,
  pending: (signal: AbortSignal) => Promise<string | undefined>,
): Promise<void> {
  let missing: string | undefined;
  const waitingFor = (): string => (missing ? `${what}: ${missing}` : what);
  await withDeadline({ timeoutMs, signal, waitingFor }, async (inner) => {
    for (let pause = intervalMs; ; pause = Math.min(pause * 1.25, maxIntervalMs)) {
      missing = await pending(inner);
      if (missing === undefined) return;
      progress?.(missing);
      await sleep(pause, inner);
    }
  });
}

/** The pause before retry number `attempt` (from 0): doubling, with jitter. */
export function backoffMs(attempt: number, firstMs = 500, maxMs = 60_000): number {
  return Math.min(firstMs * 2 ** attempt, maxMs) * (0.5 + Math.random() / 2);
}

/** Stops waiting for `promise` on abort. What it stands for goes on. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** A promise that is kept by calling `open`. */
export function gate(): { opened: Promise<void>; open: () => void } {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** Starts work whose result may never be needed, so that its failure counts only where it is awaited. */
export function ahead<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
