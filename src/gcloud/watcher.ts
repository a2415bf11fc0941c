import * as z from 'zod';
import type { Progress } from '../events.js';
import { abortable, backoffMs, sleep, withScope } from '../process/wait.js';
import type { Gcloud } from './gcloud.js';
import { isGcloudError } from './gcloud-error.js';
import { isDone, progressOf } from './operations.js';
import { type Operation, operationReply } from './replies.js';
import { SharedRead } from './shared-read.js';

/** How often `gcloud container operations wait` polls. It has no setting for this. */
const GCLOUD_POLL_MS = 5000;
const STAGGERED_WAITS = 3;
/** Starting this many operations takes reads and processor time of its own, so one wait has to do. */
const CROWD = 5;
/** How often all operations are looked at: for their progress, and for those that no wait is following. */
const SWEEP_MS = 30_000;

interface Watch {
  name: string;
  progress: Progress | undefined;
  resolve: (operation: Operation) => void;
  reject: (error: unknown) => void;
}

/**
 * Waits for any number of operations in one location at a fixed cost.
 *
 * Starting gcloud costs a second of CPU, while a running `operations wait` costs nothing but is up to
 * five seconds late. So a few staggered waits follow the oldest operation, and one listing settles the
 * others whenever that one ends, and now and then before.
 */
class OperationWatcher {
  readonly #gcloud: Gcloud;
  readonly #location: string;
  readonly #listing: SharedRead<Operation[]>;
  readonly #watches = new Set<Watch>();
  #watching: AbortController | undefined;

  constructor(gcloud: Gcloud, location: string) {
    this.#gcloud = gcloud;
    this.#location = location;
    this.#listing = new SharedRead(async (signal) => {
      return (await gcloud.read(this.#arguments('list'), z.array(operationReply), signal)).value;
    });
  }

  async list(signal: AbortSignal): Promise<Operation[]> {
    const operations = await this.#listing.fresh(signal);
    for (const operation of operations) this.#settle(operation);
    return operations;
  }

  /** Resolves with the operation once it has ended, well or badly. */
  async wait(operation: Operation, signal: AbortSignal, progress?: Progress): Promise<Operation> {
    if (isDone(operation)) return operation;
    let watch!: Watch;
    const ended = new Promise<Operation>((resolve, reject) => {
      watch = { name: operation.name, progress, resolve, reject };
    });
    this.#watches.add(watch);
    this.#settle(operation);
    if (!this.#watching) {
      this.#watching = new AbortController();
      void this.#watchAll(this.#watching.signal);
    }
    try {
      return await abortable(ended, signal);
    } finally {
      this.#drop(watch);
    }
  }

  async #watchAll(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; ) {
      const [oldest] = this.#watches;
      if (!oldest) return;
      try {
        if (await this.#follow(oldest, signal)) failures = 0;
        else await sleep(failures++ === 0 ? 0 : backoffMs(failures, 500, SWEEP_MS), signal);
        if (!signal.aborted) await this.#sweep(signal);
      } catch (error) {
        if (!signal.aborted) for (const watch of this.#watches) this.#fail(watch, error);
      }
    }
  }

  /** False if a wait failed, which it does for a failed poll, a failed operation and after 20 minutes. */
  #follow(watch: Watch, outer: AbortSignal): Promise<boolean> {
    return withScope(outer, async ({ signal }) => {
      const waits = Array.from({ length: STAGGERED_WAITS }, async (_, index) => {
        await sleep((index * GCLOUD_POLL_MS) / STAGGERED_WAITS, signal);
        while (index > 0 && this.#watches.size >= CROWD) await sleep(GCLOUD_POLL_MS, signal);
        const args = this.#arguments('wait', watch.name);
        try {
          this.#settle(await this.#gcloud.block(args, operationReply, signal));
        } catch (error) {
          if (signal.aborted || !isGcloudError(error, 'login', 'denied')) return;
          // The text may be the operation's own error, in which case a listing settles it.
          await this.#sweep(signal);
          this.#fail(watch, error);
        }
      });
      const sweeps = async (): Promise<void> => {
        while (this.#watches.has(watch)) {
          await sleep(SWEEP_MS, signal);
          await this.#sweep(signal);
        }
      };
      await Promise.race([...waits, sweeps()]);
      return !this.#watches.has(watch);
    });
  }

  /** A failed poll is not a failed operation: only a lasting cause, such as a lost login, ends the waits. */
  async #sweep(signal: AbortSignal): Promise<void> {
    await this.list(signal).catch((error: unknown) => {
      if (!isGcloudError(error, 'unknown-outcome', 'rate-limit', 'token-away', 'other')) throw error;
    });
  }

  #settle(operation: Operation): void {
    const detail = progressOf(operation);
    for (const watch of this.#watches) {
      if (watch.name !== operation.name) continue;
      if (isDone(operation)) {
        watch.resolve(operation);
        this.#drop(watch);
      } else if (detail) watch.progress?.(detail);
    }
  }

  #fail(watch: Watch, error: unknown): void {
    watch.reject(error);
    this.#drop(watch);
  }

  #drop(watch: Watch): void {
    if (!this.#watches.delete(watch) || this.#watches.size > 0) return;
    this.#watching?.abort();
    this.#watching = undefined;
  }

  #arguments(...args: string[]): string[] {
    return ['container', 'operations', ...args, `--location=${this.#location}`];
  }
}

const watchers = new WeakMap<Gcloud, Map<string, OperationWatcher>>();

export function watcherFor(gcloud: Gcloud, location: string): OperationWatcher {
  const byLocation = watchers.get(gcloud) ?? new Map<string, OperationWatcher>();
  const watcher = byLocation.get(location) ?? new OperationWatcher(gcloud, location);
  watchers.set(gcloud, byLocation.set(location, watcher));
  return watcher;
}
