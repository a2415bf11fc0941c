import { autopilotProblems } from '../../config/checks/autopilot.js';
import { formatPath, refuse } from '../../config/faults.js';
import type { Config } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import type { Cluster } from '../../gcloud/replies.js';
import { isAutopilot } from '../../model/findings.js';

/** For what reading the config could not know: gcloud's default location, or that the cluster is an Autopilot one. */
export function assertFitsAutopilot(config: Config, location: string): void {
  const problems = [...autopilotProblems({ ...config, location })];
  const lines = problems.map(({ path, message }) => `${formatPath(path)}: ${message}`);
  if (lines.length > 0) throw new GketestError('bad-input', lines.join('\n'));
}

/** `action` completes "gketest cannot …". */
export function assertOwnNodes(cluster: Cluster, action: string): void {
  if (!isAutopilot(cluster)) return;
  refuse(
    `${cluster.name} is an Autopilot cluster, whose nodes GKE manages, so gketest cannot ${action}.`,
    'GKE adds and removes nodes as pods need them, and upgrades them after the control plane.',
  );
}
