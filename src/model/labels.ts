// The labels that say whose a cluster is and when it expires. They are a stored format.
import { parseDuration } from '../config/duration.js';
import type { Config, Endpoint, WaitFor } from '../config/types.js';
import type { Cluster } from '../gcloud/replies.js';

export const LABEL = {
  format: 'gketest-format',
  expires: 'gketest-expires',
  owner: 'gketest-owner',
  run: 'gketest-run',
  endpoint: 'gketest-endpoint',
  waitFor: 'gketest-wait-for',
  /** The expiry that gc has begun to act on. It means nothing once that has been moved. */
  collecting: 'gketest-collecting',
  alias: 'gketest-alias',
  group: 'gketest-group',
  member: 'gketest-member',
  stock: 'gketest-stock',
  spec: 'gketest-spec',
  job: 'gketest-job',
} as const;

export const FORMAT = '1';

/** Unix seconds. */
export type Expiry = number | 'never';

export function isGketests(cluster: Cluster): boolean {
  return LABEL.format in cluster.resourceLabels;
}

export function runOf(cluster: Cluster): string | undefined {
  return cluster.resourceLabels[LABEL.run];
}

/** The id of the call that made a cluster. A group's members add their own name to it, so that no two share a label. */
export function callOf(cluster: Cluster): string | undefined {
  const suffix = `-${cluster.resourceLabels[LABEL.member]}`;
  const run = runOf(cluster);
  return run?.endsWith(suffix) ? run.slice(0, -suffix.length) : run;
}

/** A cluster from a stock keeps its filler's label, and counts as made by the call that took it. */
export function madeBy(cluster: Cluster, run: string): boolean {
  const job = cluster.resourceLabels[LABEL.job];
  return job === undefined ? callOf(cluster) === run || runOf(cluster) === run : job === run;
}

/** A later cluster may have the same name and location. */
export function isSameCluster(a: Cluster, b: Cluster): boolean {
  return a.id === b.id && a.createTime === b.createTime;
}

/** Nothing where the format or the value cannot be read. */
export function expiryOf({ resourceLabels: labels }: Cluster): Expiry | undefined {
  const value = labels[LABEL.expires] ?? '';
  if (labels[LABEL.format] !== FORMAT) return undefined;
  if (value === 'never') return value;
  return /^\d{1,12}$/.test(value) ? Number(value) : undefined;
}

export function isExpired(cluster: Cluster, now: number): boolean {
  const expiry = expiryOf(cluster);
  return typeof expiry === 'number' && expiry * 1000 <= now;
}

export function isCollected({ resourceLabels: labels }: Cluster): boolean {
  return LABEL.collecting in labels && labels[LABEL.collecting] === labels[LABEL.expires];
}

export function expiryAfter(ttl: string, now: number): Expiry {
  return ttl === 'never' ? ttl : expiryAt(now + parseDuration(ttl));
}

export function expiryAt(ms: number): number {
  return Math.ceil(ms / 1000);
}

/** How later commands, which may have no config, reach a cluster and what they wait for. */
export function accessOf({ resourceLabels: labels }: Cluster): { endpoint: Endpoint; waitFor: WaitFor } {
  return {
    endpoint: (['internal', 'dns'] as const).find((value) => value === labels[LABEL.endpoint]) ?? 'public',
    waitFor: (['none', 'api'] as const).find((value) => value === labels[LABEL.waitFor]) ?? 'nodes',
  };
}

/** The labels behind `accessOf`. One that would only state the default is undefined. */
export function accessLabels({ endpoint, waitFor }: Config): Record<string, string | undefined> {
  return {
    ...(endpoint && { [LABEL.endpoint]: endpoint === 'public' ? undefined : endpoint }),
    ...(waitFor && { [LABEL.waitFor]: waitFor === 'none' || waitFor === 'api' ? waitFor : undefined }),
  };
}
