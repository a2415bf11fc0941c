// The GitHub Action's two steps. They report, and answer signals, as commands do.
import { failureOf } from '../cli/output/failure.js';
import { surviveClosedPipes } from '../cli/output/streams.js';
import { type CliSession, runSession } from '../cli/session.js';
import { finish } from './finish.js';
import { reportFailure } from './runner.js';
import { start } from './start.js';

export const main = (): Promise<void> => runStep(start);
export const post = (): Promise<void> => runStep(finish);

function runStep(work: (session: CliSession) => Promise<void>): Promise<void> {
  surviveClosedPipes();
  const flags = { verbose: process.env.RUNNER_DEBUG === '1' };
  return runSession(flags, [], { timings: 'line', unobtrusive: true }, (session) =>
    work(session).catch((error: unknown) => {
      reportFailure(failureOf(error));
      throw error;
    }),
  );
}
