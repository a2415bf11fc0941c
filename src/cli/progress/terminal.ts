import type { GketestEvent } from '../../events.js';
import { paint } from '../output/colour.js';
import { printLine } from '../output/streams.js';
import { wrap } from '../output/wrap.js';
import { elapsed } from '../render/time.js';
import { createSpinner } from '../spinner.js';
import { outcomeOf, textOf } from './event-text.js';
import { liveLines } from './live-lines.js';
import type { Reporter } from './reporter.js';
import { type RunningStep, RunningSteps } from './running-steps.js';

const MARKS = { done: ['green', '✔'], failed: ['red', '✖'], interrupted: ['yellow', '■'] } as const;

function lineFor(event: GketestEvent, verbose?: boolean): string | undefined {
  switch (event.type) {
    case 'step-end': {
      const [colour, mark] = MARKS[outcomeOf(event)];
      const time = `${event.interrupted ? 'interrupted after ' : ''}${elapsed(event.seconds)}`;
      return `${paint(colour, mark)} ${textOf(event)} ${paint('dim', time)}`;
    }
    case 'note':
      return textOf(event);
    case 'warning':
      return `${paint('yellow', 'Warning:')} ${textOf(event)}`;
    case 'command-start':
      return verbose ? paint('dim', textOf(event)) : undefined;
    default:
      return undefined;
  }
}

// gketest's own calls, unlike a user's command under `run`, leave the terminal free.
const OWN_GCLOUD_CALL = /^gcloud .* --quiet --format=json/s;

/** A live line for each step in progress, below the lines of what is over. */
export function terminalReporter({ verbose }: { verbose?: boolean }): Reporter {
  const steps = new RunningSteps();
  // Reads take seconds and belong to no step, so they get a line while nothing else has one.
  const reading: RunningStep = { description: 'Ask GKE', started: 0 };
  let calls = 0;
  const live = (): RunningStep[] => (steps.size > 0 ? [...steps.values()] : calls > 0 ? [reading] : []);
  const spinner = createSpinner((frame) => liveLines(live(), frame, process.stderr));
  return {
    emit: (event) => {
      if (calls === 0 || steps.size > 0) reading.started = performance.now();
      if ('command' in event && OWN_GCLOUD_CALL.test(event.command)) {
        calls += event.type === 'command-start' ? 1 : -1;
      }
      steps.record(event);
      const busy = live().length > 0;
      if (!busy) spinner.stop();
      // While it spins, ora makes room for whatever is written to the terminal.
      const line = lineFor(event, verbose);
      if (line !== undefined) printLine(wrap(line, process.stderr.columns, 2));
      if (busy) spinner.start();
    },
    close: spinner.stop,
  };
}
