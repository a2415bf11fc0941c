// Single machines of a pool, which only Compute Engine's instance groups can address.
import * as z from 'zod';
import { GketestError } from '../errors.js';
import { waitingOn } from '../events.js';
import { gcloudCommand, parseReply } from '../gcloud/gcloud.js';
import { GcloudError, isGcloudError } from '../gcloud/gcloud-error.js';
import {
  type GroupName,
  groupsOf,
  listInstances,
  MANAGED_GROUPS,
  readTargetSize,
} from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';
import type { NodeState } from '../kube/nodes.js';
import type { InstanceGroupInfo } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { requirePool } from '../observe/find.js';
import type { Observed } from '../plan/step.js';
import { backoffMs, sleep } from '../process/wait.js';

export interface Machine {
  name: string;
  pool: string;
  group: GroupName;
  /** The group's machines when this one was found. */
  siblings: string[];
}

const RESENDS = 5;

export function instanceGroupsOf({ cluster, sizes }: Observed, pool: string): InstanceGroupInfo[] {
  const groups = groupsOf(requirePool(cluster, pool));
  return groups.map((group, index) => ({ ...group, targetSize: sizes.get(pool)?.[index] ?? null }));
}

/** Looks in the groups of the node's own pool and zone, or in all of them for a machine that has no Node. */
export async function findMachine(
  { gcloud, signal }: Session,
  cluster: Cluster,
  name: string,
  node: NodeState | undefined,
): Promise<Machine> {
  const candidates = cluster.nodePools
    .flatMap((pool) => groupsOf(pool).map((group) => ({ pool: pool.name, group })))
    .filter(({ pool, group }) =>
      node ? pool === node.pool && group.zone === node.zone : name.startsWith(group.name.replace(/grp$/, '')),
    );
  for (const { pool, group } of candidates) {
    const instances = await listInstances(gcloud, group, signal);
    const siblings = instances.filter(({ leaving }) => !leaving).map((instance) => instance.name);
    if (instances.some((instance) => instance.name === name && !instance.leaving))
      return { name, pool, group, siblings };
  }
  throw new GketestError('not-found', `Cluster ${cluster.name} has no node ${name}.`, {
    hint: `List its nodes with: gketest kubectl ${cluster.name} -- get nodes`,
  });
}

export function deleteMachineCommand({ gcloud }: Session, { name, group }: Machine): string[] {
  return gcloudCommand(gcloud.scope, [
    ...MANAGED_GROUPS,
    'delete-instances',
    group.name,
    `--zone=${group.zone}`,
    `--instances=${name}`,
  ]);
}

export function resizeGroupCommand({ gcloud }: Session, group: GroupName, size: number): string[] {
  return gcloudCommand(gcloud.scope, [
    ...MANAGED_GROUPS,
    'resize',
    group.name,
    `--zone=${group.zone}`,
    `--size=${size}`,
  ]);
}

/** Deletes a machine, which also lowers its group's target by one. */
export async function deleteMachine(session: Session, machine: Machine): Promise<void> {
  const { gcloud, signal } = session;
  const isGone = async (): Promise<boolean> =>
    !(await listInstances(gcloud, machine.group, signal)).some(
      ({ name, leaving }) => name === machine.name && !leaving,
    );
  await sendUntilDone(session, isGone, async () => {
    const result = await gcloud.send(deleteMachineCommand(session, machine), { signal });
    const outcomes = parseReply(result, z.array(z.object({ status: z.string() })));
    if (outcomes.some(({ status }) => status === 'FAIL'))
      throw new GcloudError(`This command failed: ${result.command}`, result.stderr);
  });
}

/** Adds one machine to one group. Resizing the pool would set every zone's size. */
export async function growGroup(session: Session, group: GroupName): Promise<void> {
  const { gcloud, signal } = session;
  const size = (await readTargetSize(gcloud, group, signal)) + 1;
  const hasGrown = async (): Promise<boolean> => (await readTargetSize(gcloud, group, signal)) >= size;
  await sendUntilDone(session, hasGrown, () =>
    gcloud.send(resizeGroupCommand(session, group, size), { signal }),
  );
}

async function sendUntilDone(
  { signal, emit }: Session,
  isDone: () => Promise<boolean>,
  send: () => Promise<unknown>,
): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      // These commands block until Compute Engine is done.
      await waitingOn(emit, 'gke', send);
      return;
    } catch (error) {
      // gcloud resends on its own, so any complaint may be about a change that went through.
      if (!(error instanceof GcloudError)) throw error;
      if (await isDone()) return;
      if (attempt === RESENDS || !isGcloudError(error, 'unknown-outcome', 'rate-limit')) throw error;
      await sleep(backoffMs(attempt, 1000), signal);
    }
  }
}
