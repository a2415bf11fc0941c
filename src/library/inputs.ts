// Checks what callers pass, before anything is asked of GKE.

import type { ConfigInput } from '../config/input.js';
import { resolveConfig } from '../config/load.js';
import { clusterName } from '../config/names.js';
import type { Config } from '../config/types.js';
import type { Target } from '../model/names.js';
import { type Environment, openEnvironment } from './environment.js';
import type { Options } from './options.js';
import { givenLocations } from './site.js';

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
  return { name: clusterName(name), locations: givenLocations(options) };
}
