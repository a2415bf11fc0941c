import type { GketestEvent } from '../../events.js';
import { paint } from '../output/colour.js';
import { oneLine, printable } from '../output/printable.js';
import { printLine } from '../output/streams.js';
import { elapsed } from '../render/time.js';
import { createSpinner } from '../spinner.js';
import { liveLines } from './live-lines.js';
import type { Reporter } from './reporter.js';
import { RunningSteps } from './running-steps.js';

function lineFor(event: GketestEvent): string | undefined {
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
      return paint('dim', `$ ${printable(event.command)}`);
    default:
      return undefined;
  }
}

/** A live line for each step in progress, below the lines of what is over. */
export function terminalReporter(): Reporter {
  const steps = new RunningSteps();
  const spinner = createSpinner((frame) => liveLines([...steps.values()], frame, process.stderr));
  return {
    emit: (event) => {
      steps.record(event);
      if (steps.size === 0) spinner.stop();
      // While it spins, ora makes room for whatever is written to the terminal.
      const line = lineFor(event);
      if (line !== undefined) printLine(line);
      if (steps.size > 0) spinner.start();
    },
    close: spinner.stop,
  };
}
