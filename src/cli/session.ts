import { GketestError } from '../errors.js';
import type { Emit } from '../events.js';
import { exitCodeFor } from './exit-codes.js';
import { watchInterrupts } from './interrupts.js';
import type { Flags } from './options.js';
import { printFailure } from './output/failure.js';
import { printJson, printResult } from './output/streams.js';
import { createReporter } from './progress/reporter.js';
import { describeTimings, Stopwatch, type Timings } from './timings.js';

/** What a command's action works with. */
export interface CliSession<F extends Flags = Flags> {
  readonly flags: F;
  /** The arguments after `--`. */
  readonly passed: string[];
  readonly env: NodeJS.ProcessEnv;
  /** Shows an event on stderr. */
  readonly emit: Emit;
  /** Aborts on the first signal. Until an action reads this, a signal ends the process at once. */
  readonly signal: AbortSignal;
  /** The signal that aborted it. */
  readonly interruptedBy: NodeJS.Signals | undefined;
  /** Prints `text`, or with --json `json` once the command has ended. If it then fails, `error` is added. */
  result(json: object, text?: string): void;
  timings(): Timings;
  /** The exit code of an action that does not throw. */
  exitCode: number;
}

export interface SessionSettings {
  /** Where to say how the time was spent: as the last line on stderr, or in the JSON as well. */
  timings?: 'line' | 'line-and-json';
  /** Plain lines on a terminal too, and none about a signal: the terminal is another program's. */
  unobtrusive?: boolean;
}

/** Runs an action, and turns its outcome into output and an exit code. Never throws. */
export async function runSession<F extends Flags>(
  flags: F,
  passed: string[],
  settings: SessionSettings,
  action: (session: CliSession<F>) => Promise<void>,
): Promise<void> {
  const stopwatch = new Stopwatch();
  const reporter = await createReporter({ ...flags, plain: settings.unobtrusive });
  let json: object | undefined;
  let abortable = false;
  let ended = false;

  const end = (failure?: { thrown: unknown }): void => {
    if (ended) return;
    ended = true;
    const timings = stopwatch.read();
    if (settings.timings && (failure ? stopwatch.hasWaited : stopwatch.hasCalled)) {
      reporter.emit({ type: 'note', message: describeTimings(timings) });
    }
    reporter.close();
    const error = failure && printFailure(failure.thrown, flags);
    const timed = json && stopwatch.hasCalled && settings.timings === 'line-and-json' && !flags.dryRun;
    if (flags.json) printJson({ ...json, ...(timed && { timings }), ...(error && { error }) });
    process.exitCode = error ? exitCodeFor(error.code, interrupts.received) : session.exitCode;
  };
  const exitNow = (thrown: unknown): never => {
    end({ thrown });
    process.exit();
  };

  const interrupts = watchInterrupts(() =>
    exitNow(
      new GketestError(
        'interrupted',
        'Interrupted twice, so gketest did not wait to see what still exists.',
        {
          hint: `gketest ${flags.sandbox ? '--sandbox ' : ''}list`,
        },
      ),
    ),
  );
  interrupts.signal.addEventListener('abort', () => {
    if (!abortable) exitNow(interrupts.signal.reason);
    if (ended || settings.unobtrusive) return;
    reporter.emit({ type: 'note', message: 'Stopping. A second signal exits at once.' });
  });
  process.on('uncaughtException', exitNow);

  const session: CliSession<F> = {
    flags,
    passed,
    env: process.env,
    emit: (event) => {
      stopwatch.record(event);
      if (!ended) reporter.emit(event);
    },
    get signal() {
      abortable = true;
      return interrupts.signal;
    },
    get interruptedBy() {
      return interrupts.received;
    },
    result: (value, text) => {
      json = value;
      if (!flags.json && text) printResult(text);
    },
    timings: () => stopwatch.read(),
    exitCode: 0,
  };
  try {
    await action(session);
    end();
  } catch (thrown) {
    end({ thrown });
  } finally {
    interrupts.stop();
  }
}
