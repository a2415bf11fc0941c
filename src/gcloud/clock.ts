/** The fields of a cluster or an operation that tell when something happened. */
const PAST_TIMES = ['createTime', 'startTime', 'endTime'];

/** Google's time, as far as replies show it: nothing that GKE reports as past lies in the future. */
export class GkeClock {
  #behindMs = 0;

  /** This machine's clock is at least this far behind. It is right to seconds once an operation has been seen to start. */
  get behindMs(): number {
    return this.#behindMs;
  }

  /** Epoch milliseconds, never earlier than this machine's. */
  now(): number {
    return Date.now() + this.#behindMs;
  }

  /** Gives a check of whether this machine's clock has since turned out to be minutes behind. */
  watch(): () => boolean {
    const before = this.#behindMs;
    return () => this.#behindMs - before > 120_000;
  }

  /** Takes in a reply that has just arrived: a record, or a list of them. */
  learn(reply: unknown): void {
    const now = Date.now();
    for (const record of [reply].flat() as (Record<string, string> | null)[]) {
      const leads = PAST_TIMES.map((field) => Date.parse(record?.[field] ?? '') - now || 0);
      this.#behindMs = Math.max(this.#behindMs, ...leads);
    }
  }
}
