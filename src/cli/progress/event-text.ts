import type { GketestEvent } from '../../events.js';
import { oneLine, printable } from '../output/printable.js';

/** An event's text, after the name of its cluster if it has one. */
export function textOf(event: GketestEvent): string {
  const cluster = event.cluster ? `[${oneLine(event.cluster)}] ` : '';
  if ('description' in event) return cluster + oneLine(event.description);
  if ('command' in event) return `${cluster}$ ${printable(event.command)}`;
  return 'message' in event ? cluster + printable(event.message) : '';
}

export function outcomeOf(
  end: Extract<GketestEvent, { type: 'step-end' }>,
): 'done' | 'failed' | 'interrupted' {
  return end.interrupted ? 'interrupted' : end.outcome;
}
