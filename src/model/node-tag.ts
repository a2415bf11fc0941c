// The network tag that a cluster's firewall rules aim at. It is a stored format.
import { createHash } from 'node:crypto';
import type { Cluster } from '../gcloud/replies.js';
import { LABEL } from './labels.js';

/** It is known before the cluster exists, and no other cluster has it, not even one that the same call made. */
export function nodeTagOf(cluster: Pick<Cluster, 'name' | 'location' | 'resourceLabels' | 'id'>): string {
  const identity = [cluster.resourceLabels[LABEL.run] ?? cluster.id, cluster.location, cluster.name];
  return `gketest-${createHash('sha256').update(identity.join('/')).digest('hex').slice(0, 12)}`;
}
