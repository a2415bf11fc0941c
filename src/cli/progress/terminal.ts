import type { GketestEvent } from '../../events.js';
import { paint } from '../output/colour.js';
import { oneLine, printable } from '../output/printable.js';
import { printLine } from '../output/streams.js';
import { elapsed } from '../render/time.js';
import { createSpinner } from '../spinner.js';
import { liveLines } from './live-lines.js';
import type { Reporter } from './reporter.js';
import { type RunningStep, RunningSteps } from './running-steps.js';

function lineFor(event: GketestEvent, verbose?: boolean): string | undefined {
  switch (event.type) {
    case 'step-end': {
      const mark = event.outcome === 'done' ? paint('green', '✔') : paint('red', '✖');
      return `${mark} ${oneLine(event.description)} ${paint('dim', elapsed(event.seconds))}`;
    }
    case 'note':
      return printable(event.message);
    case 'warning':
      return `${paint('yellow', 'Warning:')} ${printable(event.message)}`;
    case 'command-start':
      return verbose ? paint('dim', `$ ${printable(event.command)}`) : undefined;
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
      if (line !== undefined) printLine(line);
      if (busy) spinner.start();
    },
    close: spinner.stop,
  };
}
