import Bottleneck from 'bottleneck/light.js';
import PQueue from 'p-queue';
import { GketestError } from '../errors.js';

export interface QueueLimits {
  callsPerSecond: number;
  /** How many calls may wait. One more is refused. */
  queueSize: number;
  /** How many calls may run at once. Unlimited by default: the queue paces starts only. */
  maxRunning?: number | undefined;
}

export interface QueuedCall {
  signal?: AbortSignal | undefined;
  /** A further wait, once the call is first in line. Those behind it keep their places. */
  admit?: (() => Promise<void>) | undefined;
}

/** Starts calls in order and evenly spaced, with no burst after a quiet spell. */
export class CallQueue {
  readonly #queueSize: number;
  readonly #line = new PQueue({ concurrency: 1 });
  readonly #running: PQueue;
  readonly #pace: Bottleneck;
  #waiting = 0;

  constructor({ callsPerSecond, queueSize, maxRunning }: QueueLimits) {
    this.#queueSize = queueSize;
    this.#running = new PQueue({ concurrency: maxRunning ?? Number.POSITIVE_INFINITY });
    this.#pace = new Bottleneck({ minTime: 1000 / callsPerSecond });
  }

  /** An abort takes a waiting call out of the line. One that has started must heed the signal itself. */
  async add<T>(call: () => Promise<T>, { signal, admit }: QueuedCall = {}): Promise<T> {
    signal?.throwIfAborted();
    if (this.#waiting >= this.#queueSize) {
      throw new GketestError('refused', `The queue is full: ${this.#waiting} calls are already waiting.`, {
        hint: 'Make fewer calls at once, or raise rateLimit.queueSize or rateLimit.callsPerSecond.',
      });
    }
    let result: Promise<T> | undefined;
    const takeTurn = async (): Promise<void> => {
      while (this.#running.pending >= this.#running.concurrency) {
        await new Promise<void>((resolve) => this.#running.once('next', resolve));
      }
      signal?.throwIfAborted();
      await this.#pace.schedule(async () => {});
      await admit?.();
      signal?.throwIfAborted();
      result = this.#running.add(call);
    };
    this.#waiting++;
    try {
      await this.#line.add(takeTurn, { signal });
    } catch (error) {
      if (!result) throw error;
    } finally {
      this.#waiting--;
    }
    return result as Promise<T>;
  }
}
