import { flushCommandLog } from '../diagnostics/command-log.js';
import type { Cluster } from '../gcloud/replies.js';
import { serverOf, shareCredentials } from '../model/connect.js';
import type { Findings } from '../model/findings.js';
import { groupInfoOf, mapMembers } from '../model/group.js';
import { madeBy, runOf } from '../model/labels.js';
import type { ClusterInfo, GroupInfo } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { infoOf } from '../observe/info.js';
import type { Order } from './cluster.js';

export interface Deployment {
  cluster: Cluster;
  info: ClusterInfo;
  /** The cluster's `gketest-run` label, if this call created it or took it from a stock. */
  createdBy: string | undefined;
}

export interface GroupDeployment {
  members: Record<string, Deployment>;
  info: GroupInfo;
}

/** A dry run provides nothing. */
export type Provided = Deployment | GroupDeployment | undefined;

export function deploymentOf(session: Session, { run }: Pick<Order, 'run'>, findings: Findings): Deployment {
  const { cluster } = findings;
  session.subjects.push(cluster);
  flushCommandLog(session, cluster);
  return {
    cluster,
    info: infoOf(session, findings),
    createdBy: madeBy(cluster, run) ? runOf(cluster) : undefined,
  };
}

export async function groupDeploymentOf(
  session: Session,
  order: Order,
  found: Record<string, Findings>,
): Promise<GroupDeployment> {
  const members = await mapMembers(found, (findings) => deploymentOf(session, order, findings));
  // Whichever member was merged last is current in the user's kubeconfig.
  const [first] = Object.values(members);
  if (first && serverOf(first.cluster)) await shareCredentials(session, first.cluster);
  return { members, info: groupInfoOf(session, order.name, await mapMembers(members, ({ info }) => info)) };
}
