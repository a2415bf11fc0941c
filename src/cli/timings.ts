import type { GketestEvent } from '../events.js';
import { elapsed } from './render/time.js';

export interface Timings {
  totalSeconds: number;
  gkeSeconds: number;
  nodesSeconds: number;
  gketestSeconds: number;
}

type Wait = Extract<GketestEvent, { type: 'waited' }>;

/** The milliseconds between `from` and `to` that at least one wait covers. */
function covered(waits: Wait[], from: number, to: number): number {
  let total = 0;
  let reached = from;
  for (const wait of waits.toSorted((a, b) => a.from - b.from)) {
    const end = Math.min(wait.to, to);
    total += Math.max(0, end - Math.max(wait.from, reached));
    reached = Math.max(reached, end);
  }
  return total;
}

/** Splits the time since `started` three ways. Where waits overlap, GKE's comes first. */
export class Stopwatch {
  readonly #waits: Wait[] = [];
  readonly #started: number;
  #hasCalled = false;

  constructor(started: number = performance.timeOrigin) {
    this.#started = started;
  }

  /** Whether any other program was run. */
  get hasCalled(): boolean {
    return this.#hasCalled;
  }

  get hasWaited(): boolean {
    return this.#waits.length > 0;
  }

  record(event: GketestEvent): void {
    if (event.type === 'command-start') this.#hasCalled = true;
    if (event.type === 'waited') this.#waits.push(event);
  }

  read(now: number = Date.now()): Timings {
    // Whole tenths, so that the parts add up to the total.
    const tenths = (ms: number): number => Math.max(0, Math.round(ms / 100));
    const onGke = this.#waits.filter(({ on }) => on === 'gke');
    const total = tenths(now - this.#started);
    const gke = tenths(covered(onGke, this.#started, now));
    const waited = tenths(covered(this.#waits, this.#started, now));
    return {
      totalSeconds: total / 10,
      gkeSeconds: gke / 10,
      nodesSeconds: (waited - gke) / 10,
      gketestSeconds: (total - waited) / 10,
    };
  }
}

export function describeTimings({ totalSeconds, gkeSeconds, nodesSeconds, gketestSeconds }: Timings): string {
  const parts = `GKE ${elapsed(gkeSeconds)}, nodes ${elapsed(nodesSeconds)}, gketest ${elapsed(gketestSeconds)}`;
  return `Took ${elapsed(totalSeconds)}: ${parts}.`;
}
