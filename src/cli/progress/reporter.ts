import type { Emit, GketestEvent } from '../../events.js';
import { logReporter } from './log.js';

/** Shows events on stderr. */
export interface Reporter {
  emit: Emit;
  /** Leaves the terminal as it was found. */
  close(): void;
}

interface ReporterOptions {
  quiet?: boolean;
  verbose?: boolean;
  /** Lines rather than spinners, on a terminal too. */
  plain?: boolean;
}

function canAnimate(): boolean {
  const { CI, TERM } = process.env;
  const inCi = CI !== undefined && !['', '0', 'false'].includes(CI);
  // A terminal that reports no width is a CI runner's or `script`'s, and is read as a log.
  return process.stderr.isTTY && process.stderr.columns > 0 && TERM !== 'dumb' && !inCi;
}

export async function createReporter({ quiet, verbose, plain }: ReporterOptions): Promise<Reporter> {
  if (!quiet && !plain && canAnimate()) return (await import('./terminal.js')).terminalReporter({ verbose });
  const { emit, close } = logReporter();
  const wanted = ({ type }: GketestEvent): boolean =>
    quiet ? type === 'warning' : type !== 'command-start' || verbose === true;
  return {
    emit: (event) => {
      if (wanted(event)) emit(event);
    },
    close,
  };
}
