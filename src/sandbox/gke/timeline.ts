import { sleep } from '../../process/wait.js';
import { digest } from '../ids.js';
import type { OperationKind } from '../settings.js';
import type { Operation } from './model.js';

/** One stretch of an operation's time. */
export interface Stretch {
  /** Waits until this share of it has passed. */
  reach(share: number): Promise<void>;
  remainingMs(): number;
  /** How much of it has passed, from 0 to 1. */
  share(): number;
}

/** Holds an operation to its configured time, counted from acceptance, with the real work inside it. */
export class Timeline {
  readonly #operation: Operation;
  #end: number;
  #stretches = 0;

  constructor(operation: Operation) {
    this.#operation = operation;
    this.#end = operation.startedAt;
  }

  delay(ms: number): void {
    this.#end += ms;
  }

  /** Gives the operation a `progress`, read whenever it is described. */
  report(metrics: Operation['metrics']): void {
    this.#operation.metrics = metrics;
  }

  /** Takes the time of `kind`, or as long as `work` needs if that is more. */
  async spend(kind: OperationKind, work?: (stretch: Stretch) => Promise<void>): Promise<void> {
    const start = this.#end;
    const end = start + this.#durationMs(kind);
    this.#end = end;
    const stretch: Stretch = {
      reach: (share) => sleep(Math.max(0, start + (end - start) * share - Date.now())),
      remainingMs: () => Math.max(0, end - Date.now()),
      share: () => Math.min(1, Math.max(0, (Date.now() - start + 1) / (end - start + 1))),
    };
    await work?.(stretch);
    await stretch.reach(1);
  }

  /** Drawn from the seed and the target, so that it does not depend on the order of requests. */
  #durationMs(kind: OperationKind): number {
    const { cluster, pool } = this.#operation;
    const { operationSeconds, variation, seed } = cluster.world.settings;
    const draw =
      Number.parseInt(digest([seed, kind, cluster.name, pool, this.#stretches++], 8), 16) / 2 ** 32;
    return operationSeconds[kind] * 1000 * (1 + variation * (2 * draw - 1));
  }
}
