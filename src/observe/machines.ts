import { GketestError } from '../errors.js';
import { groupsOf, listInstances, type Machine } from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';
import { listNodes } from '../kube/nodes.js';
import { connect } from '../model/connect.js';
import type { Session } from '../model/session.js';

/** Looks in the groups of the node's own pool and zone, or in all of them for a machine that has no Node. */
export async function findMachine(session: Session, cluster: Cluster, name: string): Promise<Machine> {
  const { gcloud, signal } = session;
  const nodes = await listNodes(await connect(session, cluster), signal);
  const node = nodes.find((candidate) => candidate.name === name);
  const candidates = cluster.nodePools
    .flatMap((pool) => groupsOf(pool).map((group) => ({ pool: pool.name, group })))
    .filter(({ pool, group }) =>
      node ? pool === node.pool && group.zone === node.zone : name.startsWith(group.name.replace(/grp$/, '')),
    );
  for (const { pool, group } of candidates) {
    const instances = await listInstances(gcloud, group, signal);
    const siblings = instances.filter(({ leaving }) => !leaving).map((instance) => instance.name);
    if (siblings.includes(name)) return { name, pool, group, siblings };
  }
  throw new GketestError('not-found', `Cluster ${cluster.name} has no node ${name}.`, {
    hint: `List its nodes with: gketest kubectl ${cluster.name} -- get nodes`,
  });
}

/** The machine that has joined the group since `machine` was found, if Compute Engine has named it. */
export async function newMachineOf(
  { gcloud, signal }: Session,
  { group, siblings }: Machine,
): Promise<string | undefined> {
  const instances = await listInstances(gcloud, group, signal);
  return instances.find(({ name, leaving }) => name && !leaving && !siblings.includes(name))?.name;
}
