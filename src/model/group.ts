// A group is the clusters that share a `gketest-group` label. Each is an ordinary cluster.
import { about } from '../events.js';
import type { Cluster } from '../gcloud/replies.js';
import { writeGroupKubeconfig } from '../kube/credentials.js';
import { LABEL } from './labels.js';
import type { ClusterInfo, GroupInfo } from './reports.js';
import type { Session } from './session.js';

export function memberOf(cluster: Cluster): string {
  return cluster.resourceLabels[LABEL.member] ?? cluster.name;
}

/** A session whose events say which member they are about. */
export function aboutMember(session: Session, member: string): Session {
  const emit = about(member, session.emit);
  return { ...session, emit, site: { ...session.site, emit }, kubeSite: { ...session.kubeSite, emit } };
}

/** Works on all members side by side. One that fails does not cut the others short. */
export async function mapMembers<A, B>(
  members: Record<string, A>,
  work: (value: A, member: string) => B | Promise<B>,
): Promise<Record<string, B>> {
  const entries = Object.entries(members).map(async ([member, value]) => [member, await work(value, member)]);
  await Promise.allSettled(entries);
  return Object.fromEntries(await Promise.all(entries));
}

export function byMember(clusters: Cluster[]): Record<string, Cluster> {
  // What an attempt left in another location follows the member itself.
  const members = clusters.filter((cluster, index) => cluster.name !== clusters[index - 1]?.name);
  return Object.fromEntries(members.map((cluster) => [memberOf(cluster), cluster]));
}

export function groupInfoOf(
  { kubeSite }: Session,
  name: string,
  clusters: Record<string, ClusterInfo>,
): GroupInfo {
  return { name, kubeconfig: writeGroupKubeconfig(kubeSite, clusters), clusters };
}
