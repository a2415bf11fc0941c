import { paint } from '../output/colour.js';
import { elapsed } from '../render/time.js';
import { type RunningStep, secondsRunning } from './running-steps.js';

function cut(text: string, width: number): string {
  return text.length <= width
    ? text
    : `${text.slice(0, Math.max(0, width - 1))}…`.slice(0, Math.max(0, width));
}

/** One row a step, cut to the window: what has scrolled out of it cannot be redrawn. */
export function liveLines(
  steps: RunningStep[],
  frame: string,
  { columns, rows }: { columns: number; rows: number },
): string[] {
  const room = Math.max(2, (rows || 24) - 2);
  const shown = steps.length > room ? steps.slice(0, room - 1) : steps;
  const lines = shown.map((step) => {
    const time = elapsed(secondsRunning(step));
    // Less the frame, two spaces, and the last column, where terminals may wrap.
    const width = columns - time.length - 4;
    const description = cut(step.description, width);
    const detail = step.detail ? cut(`  ${step.detail}`, width - description.length) : '';
    return `${paint('cyan', frame)} ${description} ${paint('dim', `${time}${detail}`)}`;
  });
  if (shown.length < steps.length) lines.push(cut(`  and ${steps.length - shown.length} more`, columns - 1));
  return lines;
}
