import type { GketestEvent } from '../../events.js';
import { printLine } from '../output/streams.js';
import { columnsOf, wrap } from '../output/wrap.js';
import { elapsed } from '../render/time.js';
import { outcomeOf, textOf } from './event-text.js';
import type { Reporter } from './reporter.js';
import { type RunningStep, RunningSteps, secondsRunning } from './running-steps.js';

// Well inside the time after which CI systems end a silent job.
const HEARTBEAT_MS = 30_000;
const HEARTBEAT_STEPS = 5;

function lineFor(event: GketestEvent): string | undefined {
  switch (event.type) {
    case 'step-start':
      return `start   ${textOf(event)}`;
    case 'step-end':
      return `${outcomeOf(event).padEnd(7)} ${textOf(event)} (${elapsed(event.seconds)})`;
    case 'note':
    case 'command-start':
      return textOf(event);
    case 'warning':
      return `Warning: ${textOf(event)}`;
    default:
      return undefined;
  }
}

function waitingLine(step: RunningStep): string {
  return `waiting ${step.description} (${elapsed(secondsRunning(step))})${step.detail ? `: ${step.detail}` : ''}`;
}

/** Plain lines with the time in UTC, and a heartbeat while steps are in progress. */
export function logReporter(write: (line: string) => void = printLine): Reporter {
  const steps = new RunningSteps();
  let heartbeat: NodeJS.Timeout | undefined;
  const log = (line: string): void => {
    const time = `${new Date().toISOString().slice(11, 19)} `;
    write(wrap(time + line, columnsOf(process.stderr), time.length));
  };
  const beat = (): void => {
    for (const step of [...steps.values()].slice(0, HEARTBEAT_STEPS)) log(waitingLine(step));
    if (steps.size > HEARTBEAT_STEPS) log(`waiting and ${steps.size - HEARTBEAT_STEPS} more`);
  };
  const close = (): void => {
    clearInterval(heartbeat);
    heartbeat = undefined;
  };
  return {
    emit: (event) => {
      steps.record(event);
      const line = lineFor(event);
      if (line !== undefined) log(line);
      if (steps.size === 0) close();
      else heartbeat ??= setInterval(beat, HEARTBEAT_MS).unref();
    },
    close,
  };
}
