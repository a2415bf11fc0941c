import type { GketestEvent, WaitedOn } from '../events.js';
import { elapsed } from './render/time.js';

export interface Timings {
  totalSeconds: number;
  gkeSeconds: number;
  nodesSeconds: number;
  /** Only where there were add-ons or bootstraps to wait for. */
  addonsSeconds?: number;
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

/** Splits the time since `started` by what it was spent on. */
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
    const spentOn = (...kinds: WaitedOn[]): number => {
      const waits = this.#waits.filter(({ on }) => kinds.includes(on));
      return tenths(covered(waits, this.#started, now));
    };
    const total = tenths(now - this.#started);
    const gke = spentOn('gke');
    const machines = spentOn('gke', 'nodes');
    const waited = spentOn('gke', 'nodes', 'addons');
    return {
      totalSeconds: total / 10,
      gkeSeconds: gke / 10,
      nodesSeconds: (machines - gke) / 10,
      ...(this.#waits.some(({ on }) => on === 'addons') && { addonsSeconds: (waited - machines) / 10 }),
      gketestSeconds: (total - waited) / 10,
    };
  }
}

export function describeTimings(timings: Timings & { commandSeconds?: number }): string {
  const parts = Object.entries({
    GKE: timings.gkeSeconds,
    nodes: timings.nodesSeconds,
    'add-ons': timings.addonsSeconds,
    gketest: timings.gketestSeconds,
    command: timings.commandSeconds,
  }).flatMap(([name, seconds]) => (seconds === undefined ? [] : `${name} ${elapsed(seconds)}`));
  return `Took ${elapsed(timings.totalSeconds)}: ${parts.join(', ')}.`;
}
