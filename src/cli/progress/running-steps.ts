import type { GketestEvent } from '../../events.js';
import { oneLine } from '../output/printable.js';
import { textOf } from './event-text.js';

export interface RunningStep {
  description: string;
  detail?: string;
  /** From `performance.now()`. */
  started: number;
}

/** The steps in progress by id, oldest first. */
export class RunningSteps extends Map<number, RunningStep> {
  record(event: GketestEvent): void {
    if (event.type === 'step-start') {
      this.set(event.id, { description: textOf(event), started: performance.now() });
    } else if (event.type === 'step-progress') {
      const step = this.get(event.id);
      if (step) step.detail = oneLine(event.detail);
    } else if (event.type === 'step-end') this.delete(event.id);
  }
}

export function secondsRunning({ started }: RunningStep): number {
  return Math.floor((performance.now() - started) / 1000);
}
