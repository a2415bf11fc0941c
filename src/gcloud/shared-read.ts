import { abortable } from '../process/wait.js';

interface Round<T> {
  result: Promise<T>;
  readers: number;
  stop: AbortController;
}

/** Lets many callers share one slow read. Each gets the result of a read that began after it asked. */
export class SharedRead<T> {
  readonly #read: (signal: AbortSignal) => Promise<T>;
  #next: Round<T> | undefined;
  #previous: Promise<unknown> = Promise.resolve();

  constructor(read: (signal: AbortSignal) => Promise<T>) {
    this.#read = read;
  }

  async fresh(signal: AbortSignal): Promise<T> {
    this.#next ??= this.#schedule();
    const round = this.#next;
    round.readers++;
    try {
      return await abortable(round.result, signal);
    } finally {
      if (--round.readers === 0) {
        this.#close(round);
        round.stop.abort();
      }
    }
  }

  #schedule(): Round<T> {
    const stop = new AbortController();
    const result = this.#previous.then(() => {
      this.#close(round);
      return this.#read(stop.signal);
    });
    const round = { result, readers: 0, stop };
    this.#previous = result.catch(() => {});
    return round;
  }

  #close(round: Round<T>): void {
    if (this.#next === round) this.#next = undefined;
  }
}
