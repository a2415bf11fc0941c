import { DEFAULT_POOL } from '../defaults.js';
import type { Problem } from '../faults.js';
import { isZone, regionOf } from '../location.js';
import { CLUSTER_SETTINGS } from '../settings/cluster.js';
import { GKES_NODES } from '../settings/node-defaults.js';
import type { Config } from '../types.js';

/** What a config asks for that no Autopilot cluster can have. */
export function* autopilotProblems(config: Config): Iterable<Problem> {
  const problem = (path: string[], reason: string, fix = 'Remove it'): Problem => ({
    path,
    message: `cannot apply to an Autopilot cluster: ${reason}. ${fix}.`,
  });
  const zone = [config.location ?? []].flat().find(isZone);
  if (zone) yield problem(['location'], `it is regional, and ${zone} is a zone`, `Write ${regionOf(zone)}`);
  for (const [name, { bootstrap, ...rest }] of Object.entries(config.pools)) {
    if (bootstrap) yield problem(['pools', name, 'bootstrap'], 'it runs no privileged pods');
    if (name !== DEFAULT_POOL || Object.keys(rest).length > 0) {
      yield problem(['pools', name], GKES_NODES, 'Remove it, and ask for resources in your pods');
    }
  }
  for (const [name, { namespace }] of Object.entries(config.addons ?? {})) {
    if (namespace === 'kube-system')
      yield problem(['addons', name, 'namespace'], 'GKE refuses writes to kube-system', 'Name another');
  }
  for (const [key, value] of Object.entries(config)) {
    const reason = CLUSTER_SETTINGS[key]?.autopilot?.(value);
    if (typeof reason === 'string') yield problem([key], reason);
  }
}
