import { type Job, type RunOutcome, run } from '../commands/run.js';
import type { Config } from '../config/types.js';
import type { PlanReport } from '../model/reports.js';
import { call, rehearse } from './environment.js';
import { openConfig } from './inputs.js';
import type { DeployOptions } from './options.js';

export async function runJob(input: Config, options: DeployOptions, job: Job): Promise<RunOutcome> {
  const { config, environment } = await openConfig(input, options);
  return call(environment, {}, (session) => run(session, config, options, job));
}

export async function planJob(input: Config, options: DeployOptions, job: Job): Promise<PlanReport> {
  const { config, environment } = await openConfig(input, options);
  return rehearse(environment, {}, (session) => run(session, config, options, job));
}
