import { GcloudError } from '../gcloud/gcloud-error.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import type { NodeState } from '../kube/nodes.js';
import { type Observed, totalOf } from '../plan/step.js';
import type { Parties } from './firewall.js';

/** The nodes that a pool should have. */
export interface Expectation {
  pool: string;
  /** Over all zones. Where it is unknown, the nodes that are there must be Ready. */
  total: number | undefined;
  /** `pinned` holds whatever happens. The others follow GKE's live target, which an autoscaler moves often. */
  follows: 'pinned' | 'fixed' | 'autoscaler';
}

/** The latest that a command knows of its cluster. */
export interface Findings {
  cluster: Cluster;
  expectations: Expectation[];
  nodes?: NodeState[] | undefined;
  parties?: Parties;
  /** Of the portable kubeconfig that was written. */
  tokenExpiry?: string;
}

/** GKE manages such a cluster's pools, so gketest neither changes them nor waits for their nodes. */
export function isAutopilot(cluster: Cluster): boolean {
  return cluster.autopilot?.enabled ?? false;
}

export function findingsOf({ cluster, sizes }: Observed): Findings {
  const expectations = (isAutopilot(cluster) ? [] : cluster.nodePools).map(
    ({ name, autoscaling }): Expectation => ({
      pool: name,
      total: totalOf(sizes.get(name)),
      follows: autoscaling?.enabled ? 'autoscaler' : 'fixed',
    }),
  );
  return { cluster, expectations };
}

/** GKE's own words on a cluster or pool that is not well. */
export function troubleOf({ status, statusMessage, conditions }: Cluster | Pool): string | undefined {
  if (!['ERROR', 'RUNNING_WITH_ERROR', 'DEGRADED'].includes(status)) return undefined;
  return statusMessage || conditions?.map(({ message }) => message).join(' ') || `Its status is ${status}.`;
}

export function poolBroken(pool: Pool): GcloudError {
  return new GcloudError(`Pool ${pool.name} is broken:`, troubleOf(pool) ?? '');
}
