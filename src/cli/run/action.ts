import type { Job, RunOutcome } from '../../commands/run.js';
import type { Config } from '../../config/types.js';
import { GketestError, toGketestError } from '../../errors.js';
import { planJob, runJob } from '../../library/run.js';
import { outsideJob } from '../../model/job-variables.js';

import { run } from '../../process/run.js';
import { abortable } from '../../process/wait.js';
import { readConfig } from '../config-options.js';
import { type DeployFlags, libraryDeployOptions } from '../deploy-options.js';
import { exitCodeOf } from '../exit-codes.js';
import { writeStepOutputs } from '../output/step-outputs.js';
import { resultsOf } from '../render/cluster.js';
import { showPlan } from '../render/plan.js';
import type { CliSession } from '../session.js';
import { describeTimings } from '../timings.js';
import { assertProgram } from './program.js';
import { Recorder } from './recorder.js';
import { type ReportFlags, writeReports } from './report-files.js';

export type RunFlags = DeployFlags & ReportFlags;

export async function runAction(session: CliSession<RunFlags>, name?: string): Promise<void> {
  const { flags, emit } = session;
  const recorder = new Recorder(session);
  const job = commandJob(session, recorder);
  if (flags.dryRun) return showRunPlan(session, name, job);

  const attempt = async (): Promise<RunOutcome> => {
    // Reading the signal makes it wait for the reports.
    session.signal.throwIfAborted();
    // This also replaces what an earlier run left in these files.
    const unwritable = writeReports(flags, recorder.report());
    if (unwritable) throw unwritable;
    const config = await abortable(readRunConfig(session, name), session.signal);
    return runJob(config, await libraryDeployOptions(session, config), job);
  };
  const outcome = await attempt().catch(
    (thrown): RunOutcome => ({ cleanup: 'none', error: toGketestError(thrown) }),
  );
  const report = recorder.report(outcome);
  const unwritten = writeReports(flags, report);
  const { timings } = report;
  if (report.cluster || timings.gkeSeconds > 0) emit({ type: 'note', message: describeTimings(timings) });
  if (unwritten && unwritten.message !== outcome.error?.message) {
    if (report.exitCode === 0) throw new GketestError('failed', unwritten.message);
    emit({ type: 'warning', message: unwritten.message });
  }
  if (outcome.error) throw outcome.error;
  session.exitCode = report.exitCode ?? 1;
}

/** A run inside a run makes a cluster of its own. */
export async function readRunConfig(
  session: CliSession<RunFlags>,
  name: string | undefined,
): Promise<Config> {
  const { env, defaults } = outsideJob(session.env);
  const config = {
    ...defaults,
    ...(await readConfig({ flags: session.flags, emit: session.emit, env }, name)),
  };
  return config.name === session.env.GKETEST_JOB_CLUSTER ? { ...config, name: undefined } : config;
}

function commandJob(session: CliSession<RunFlags>, recorder: Recorder): Job {
  const { passed: command, flags, emit } = session;
  // Its arguments may hold secrets, so only the program is ever named.
  const [program = ''] = command;
  return {
    check: (env) => assertProgram(program, env),
    phase: (name, work) =>
      recorder.phase(name, () => {
        if (!flags.dryRun) writeReports(flags, recorder.report());
        return work();
      }),
    async perform(cluster, env, signal) {
      recorder.cluster = cluster;
      writeReports(flags, recorder.report());
      await writeStepOutputs(session, cluster);
      const where = resultsOf(cluster).map(({ name, location }) => `${name} in ${location}`);
      emit({ type: 'note', message: `Running ${program} against ${where.join(' and ')}.` });
      const result = await run(command, { env, signal, passthrough: true }).catch((cause: unknown) => {
        if (toGketestError(cause).code !== 'timeout') throw cause;
        throw new GketestError(
          'timeout',
          `The --timeout of ${flags.timeout} has passed, so ${program} was stopped.`,
        );
      });
      const exitCode = exitCodeOf(result);
      recorder.commandExitCode = exitCode;
      if (exitCode !== 0) emit({ type: 'note', message: `${program} exited with ${exitCode}.` });
      return exitCode === 0;
    },
  };
}

async function showRunPlan(session: CliSession<RunFlags>, name: string | undefined, job: Job): Promise<void> {
  const config = await readRunConfig(session, name);
  const { steps } = await planJob(config, await libraryDeployOptions(session, config), job);
  const command = { description: 'Run the command, then destroy the cluster', command: session.passed };
  showPlan(session, { steps: [...steps, command] });
}
