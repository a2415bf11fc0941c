// Checks what callers pass, before anything is asked of GKE.

import type { ConfigInput } from '../config/input.js';
import { resolveConfig, resolvePool } from '../config/load.js';
import { clusterName } from '../config/names.js';
import type { Config } from '../config/types.js';
import { normaliseVersion } from '../config/version.js';
import { GketestError } from '../errors.js';
import type { PoolSize, UpgradeRequest } from '../model/requests.js';
import type { Target } from '../observe/find.js';
import { type Environment, openEnvironment } from './environment.js';
import type { Options } from './options.js';
import { givenLocation } from './site.js';

/** Options win over the config. */
export async function openConfig(
  input: ConfigInput | Config,
  options: Options,
): Promise<{ config: Config; environment: Environment }> {
  const { project, location, env = process.env, onEvent: emit } = options;
  const config = await resolveConfig(
    { ...input, ...(project && { project }), ...(location && { location }) },
    { env, emit },
  );
  const gcloudTrack = options.gcloudTrack ?? config.gcloudTrack;
  return { config, environment: await openEnvironment({ ...options, project: config.project, gcloudTrack }) };
}

export function targetOf(name: string, options: Options): Target {
  return { name: clusterName(name), location: givenLocation(options) };
}

export async function checkedSize(pool: string, size: number | PoolSize): Promise<PoolSize> {
  const input = typeof size === 'number' ? { nodes: size } : size;
  const { nodes, autoscaling } = await resolvePool(pool, input, { pools: {} }, {});
  if (nodes !== undefined || autoscaling !== undefined) return { nodes, autoscaling };
  throw new GketestError(
    'bad-input',
    `Resizing pool ${pool} needs a number of nodes, or autoscaling limits.`,
  );
}

export async function checkedUpgrade({
  to,
  pools,
  controlPlaneOnly,
  surge,
}: UpgradeRequest): Promise<UpgradeRequest> {
  if (controlPlaneOnly && (pools?.length || surge !== undefined)) {
    throw new GketestError('bad-input', 'An upgrade of the control plane alone takes no pools and no surge.');
  }
  const checked = await resolvePool('upgrade', { surge }, { pools: {} }, {});
  return { to: to === undefined ? to : normaliseVersion(to), pools, controlPlaneOnly, surge: checked.surge };
}
