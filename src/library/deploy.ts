import { deploy } from '../commands/deploy.js';
import type { Config } from '../config/types.js';
import type { ClusterInfo, GroupInfo } from '../model/reports.js';
import { call } from './environment.js';
import { openConfig } from './inputs.js';
import type { DeployOptions } from './options.js';

/** Deploys a cluster or a group, for a caller that wants the report and no handle. */
export async function deployAny(input: Config, options: DeployOptions): Promise<ClusterInfo | GroupInfo> {
  const { config, environment } = await openConfig(input, options);
  const deployed = await call(environment, {}, (session) => deploy(session, config, options));
  return deployed?.info as ClusterInfo | GroupInfo;
}
