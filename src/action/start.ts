// The main step: deploys a cluster, and hands it to the job.
import { resolve } from 'node:path';
import { writeStepOutputs } from '../cli/output/step-outputs.js';
import { deployedText, resultsOf } from '../cli/render/cluster.js';
import { readRunConfig } from '../cli/run/action.js';
import type { CliSession } from '../cli/session.js';
import { libraryOptions } from '../cli/target.js';
import { newRunId } from '../commands/deploy.js';
import { clusterName, madeUpName } from '../config/names.js';
import { GketestError, toGketestError } from '../errors.js';
import { deployAny } from '../library/deploy.js';
import { call } from '../library/environment.js';
import { openConfig } from '../library/inputs.js';
import { usesSandbox } from '../library/site.js';
import { jobVariables } from '../model/job-variables.js';
import { gketestHome } from '../process/home.js';
import { printDiagnostics } from './diagnostics.js';
import { readInputs } from './inputs.js';
import { exportEnvironment, putGketestOnPath, summariseClusters } from './job.js';
import { record } from './runner.js';
import { saveClaim, saveEnding } from './state.js';

export async function start(step: CliSession): Promise<void> {
  const { env } = step;
  const inputs = readInputs(env);
  const session = { ...step, flags: inputs };
  const sandbox = usesSandbox({ sandbox: inputs.sandbox, env });
  // The sandbox's settings would lead the other step's gcloud, in its post step too, away from its cluster.
  if (env.GKETEST_JOB_CLUSTER && sandbox !== usesSandbox({ env })) {
    throw new GketestError('bad-input', 'One job cannot have clusters both in the sandbox and in GKE.', {
      hint: 'Give each a job of its own.',
    });
  }
  putGketestOnPath(env);
  const options = libraryOptions(session);
  const given = await readRunConfig(session, inputs.name);
  const { config, environment } = await openConfig(given, options);
  const madeUp = (): Promise<string> => call(environment, {}, async ({ owner }) => madeUpName(owner));
  const name = clusterName(inputs.name ?? given.name ?? (await madeUp()));

  const { keepOnFailure } = inputs;
  const where = { project: environment.settings.project, sandbox, gcloudTrack: config.gcloudTrack };
  const runId = newRunId();
  const diagnostics = resolve(env.GITHUB_WORKSPACE ?? '', 'gketest-diagnostics', name);
  saveClaim({ name, runId, where, home: gketestHome(env), keepOnFailure, diagnostics });
  record('OUTPUT', { diagnostics });

  const settings = { ...options, runId, keepOnFailure, artifacts: diagnostics };
  const info = await deployAny({ ...config, name }, settings).catch((thrown: unknown) => {
    // The library's advice, to resume or to destroy by hand, does not hold here.
    if (toGketestError(thrown).code === 'interrupted') {
      throw new GketestError('interrupted', 'Interrupted. The post step takes care of what was created.');
    }
    saveEnding('failed');
    printDiagnostics(diagnostics);
    throw thrown;
  });
  saveEnding('ready');

  const { env: siteEnv } = environment.site;
  exportEnvironment(env, { ...siteEnv, ...jobVariables(siteEnv, info) });
  // A later value wins, so this is what a config without a stock gives.
  record('OUTPUT', { fromStock: 'false' });
  await writeStepOutputs(session, info);
  summariseClusters(resultsOf(info));
  session.result(info, deployedText(info));
}
