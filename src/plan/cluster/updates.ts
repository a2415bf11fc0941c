import { CLUSTER_SETTINGS, clusterSettings } from '../../config/settings/cluster.js';
import { type Departure, departures, liveValues } from '../../config/settings/setting.js';
import type { Config } from '../../config/types.js';
import { hasReached } from '../../config/version.js';
import { GketestError } from '../../errors.js';
import type { Cluster } from '../../gcloud/replies.js';
import { isAutopilot } from '../../model/findings.js';
import type { PlanContext, Step } from '../step.js';
import { clusterUpdateStep } from './steps.js';

/** Where the cluster itself departs from what the user set. */
export function clusterDifferences(config: Config, cluster: Cluster): Departure[] {
  const settings = clusterSettings({ ...config, autopilot: isAutopilot(cluster) });
  return departures(settings, config, liveValues(settings, cluster));
}

/**
 * The cluster's own changes, split by whether they must come before or after those of its pools. What cannot
 * change is refused: a cluster is never recreated.
 */
export function clusterUpdates(
  context: PlanContext,
  config: Config,
  cluster: Cluster,
): { first: Step[]; last: Step[] } {
  const { name, currentMasterVersion: running } = cluster;
  const { version = running } = config;
  if (/^\d/.test(version) && !hasReached(running, version)) {
    throw new GketestError(
      'refused',
      `version: cluster ${name} runs ${running}, which is older than ${version}.`,
      {
        hint: `deploy does not upgrade. Run: gketest upgrade ${name} --to ${version}`,
      },
    );
  }
  const differences = clusterDifferences({ ...config, project: context.project }, cluster);
  const faults = differences.filter(({ how }) => how === 'refused').flatMap(faultsOf);
  if (faults.length > 0) {
    throw new GketestError('refused', faults.join('\n'), {
      hint: `Put it back, or destroy ${name} and deploy it again.`,
    });
  }
  const steps = { first: [] as Step[], last: [] as Step[] };
  for (const { key, from, to, flags } of differences) {
    const { early, opensEndpoint } = CLUSTER_SETTINGS[key] ?? {};
    const step = clusterUpdateStep(context, key, `Change ${key} of cluster ${name}`, flags, [
      { setting: key, from, to },
    ]);
    steps[early?.(to) ? 'first' : 'last'].push({ ...step, opensEndpoint });
  }
  return steps;
}

function faultsOf({ key, from, to }: Departure): string[] {
  const fault = (setting: string, live: unknown, wanted: unknown): string =>
    `${setting} cannot change on a cluster: it is ${live}, not ${wanted}.`;
  if (!CLUSTER_SETTINGS[key]?.byEntry) return [fault(key, from, to)];
  return Object.entries(to as object).map(([name, value]) =>
    fault(`${key}.${name}`, Object(from)[name], value),
  );
}
