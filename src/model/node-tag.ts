// The network tag that a cluster's firewall rules aim at. It is a stored format.
import { createHash } from 'node:crypto';
import type { Cluster } from '../gcloud/replies.js';
import { LABEL } from './labels.js';

/** It is known before the cluster exists, and no other cluster has it, not even one that the same call made. */
export function nodeTagOf(cluster: Pick<Cluster, 'name' | 'location' | 'resourceLabels' | 'id'>): string {
  const identity = [cluster.resourceLabels[LABEL.run] ?? cluster.id, cluster.location, cluster.name];
  return `gketest-${createHash('sha256').update(identity.join('/')).digest('hex').slice(0, 12)}`;
}

/** Without its tag a cluster has no firewall rules, and is in no other's. */
export function hasNodeTag(cluster: Cluster): boolean {
  return (
    cluster.nodePools.some(({ config }) => config.tags?.includes(nodeTagOf(cluster))) ||
    LABEL.group in cluster.resourceLabels ||
    (cluster.nodePoolAutoConfig?.networkTags?.tags?.includes(nodeTagOf(cluster)) ?? false)
  );
}
