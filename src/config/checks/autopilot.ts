import { DEFAULT_POOL } from '../defaults.js';
import type { Problem } from '../faults.js';
import { isZone, regionOf } from '../location.js';
import type { Config } from '../types.js';

const GKES_NODES = 'GKE makes and manages the nodes';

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
    if (namespace !== 'kube-system') continue;
    yield problem(['addons', name, 'namespace'], 'GKE refuses writes to kube-system', 'Name another');
  }
  const obstacles: { [Key in keyof Config]?: string | false | undefined } = {
    nodeLocations: config.nodeLocations && GKES_NODES,
    metadata: config.metadata && GKES_NODES,
    autoProvisioning: config.autoProvisioning !== undefined && GKES_NODES,
    channel: config.channel === 'none' && 'it is always in a release channel',
    telemetry: config.telemetry === false && 'its system logs and metrics cannot be turned off',
    imageStreaming: config.imageStreaming === false && 'it always streams images',
    workloadIdentity: config.workloadIdentity === false && 'it always has workload identity',
    dataplaneV2: config.dataplaneV2 === false && 'it always has Dataplane V2',
    gatewayApi: config.gatewayApi === false && 'it always has the Gateway API',
    dualStack: config.dualStack && 'gcloud cannot create one with IPv6',
    gkeAddons: config.gkeAddons && 'GKE chooses its add-ons',
  };
  for (const [key, reason] of Object.entries(obstacles)) if (reason) yield problem([key], reason);
}
