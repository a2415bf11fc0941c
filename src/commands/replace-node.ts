import { join } from 'node:path';
import {
  deleteMachine,
  deleteMachineCommand,
  findMachine,
  growGroup,
  type Machine,
  resizeGroupCommand,
} from '../cluster/machines.js';
import { GketestError, toGketestError } from '../errors.js';
import { step, waitingOn } from '../events.js';
import { isUsable } from '../execute/readiness.js';
import { listInstances, readTargetSize } from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';
import { clusterFolder } from '../kube/cluster-folder.js';
import type { Kube } from '../kube/kube.js';
import { listNodes } from '../kube/nodes.js';
import { connect } from '../model/connect.js';
import type { NodeReplacement, PlanReport } from '../model/reports.js';
import type { ReplaceSettings } from '../model/requests.js';
import { assertMayChange, deadlineMs, refOf, type Session } from '../model/session.js';
import { withFileLock } from '../process/file-lock.js';
import { shellLine } from '../process/quote.js';
import { poll } from '../process/wait.js';

const LOCK_STALE_MS = 5 * 60_000;

function drainArguments(node: string): string[] {
  return ['drain', node, '--ignore-daemonsets', '--delete-emptydir-data', '--force'];
}

function removeArguments(node: string): string[] {
  return ['delete', 'node', node, '--ignore-not-found', '--wait=false'];
}

async function locate(
  session: Session,
  cluster: Cluster,
  name: string,
): Promise<{ kube: Kube; machine: Machine }> {
  assertMayChange(session, cluster);
  const kube = await connect(session, cluster);
  const node = (await listNodes(kube, session.signal)).find((candidate) => candidate.name === name);
  return { kube, machine: await findMachine(session, cluster, name, node) };
}

export async function replaceNodePlan(
  session: Session,
  cluster: Cluster,
  name: string,
  { drain }: ReplaceSettings,
): Promise<PlanReport> {
  const { machine } = await locate(session, cluster, name);
  const { group } = machine;
  const size = await readTargetSize(session.gcloud, group, session.signal);
  return {
    steps: [
      ...(drain
        ? [{ description: `Drain node ${name}`, command: ['kubectl', ...drainArguments(name)] }]
        : []),
      { description: `Delete machine ${name}`, command: deleteMachineCommand(session, machine) },
      { description: `Remove node ${name}`, command: ['kubectl', ...removeArguments(name)] },
      { description: `Add a machine to ${group.name}`, command: resizeGroupCommand(session, group, size) },
    ],
  };
}

/** Deletes a node's machine and leaves its pool one short. */
export async function deleteInstance(session: Session, cluster: Cluster, name: string): Promise<void> {
  const { kube, machine } = await locate(session, cluster, name);
  await step(session.emit, `Delete machine ${name}`, () => deleteMachine(session, machine));
  await removeNode(session, kube, name);
}

export async function replaceNode(
  session: Session,
  cluster: Cluster,
  name: string,
  { drain, wait }: ReplaceSettings,
): Promise<NodeReplacement> {
  const { emit, signal } = session;
  if (drain) {
    const { kube } = await locate(session, cluster, name);
    const options = { signal, retry: true, timeoutMs: deadlineMs(session, 60) };
    await step(emit, `Drain node ${name}`, () => kube.kubectl(drainArguments(name), options));
  }
  await connect(session, cluster);
  // Two replacements side by side would read the same size and grow the group only once.
  const lock = join(clusterFolder(session.site, refOf(session, cluster)), 'machines.lock');
  const { kube, machine, named } = await withFileLock(lock, { staleMs: LOCK_STALE_MS, signal }, async () => {
    const found = await locate(session, cluster, name);
    await swap(session, found.kube, found.machine);
    return { ...found, named: await newMachine(session, found.machine) };
  });
  const newNode = wait === false ? named : await waitForNewNode(session, kube, machine, named);
  return {
    name: cluster.name,
    pool: machine.pool,
    zone: machine.group.zone,
    oldNode: name,
    newNode: newNode ?? null,
  };
}

async function swap(session: Session, kube: Kube, machine: Machine): Promise<void> {
  const { name, group } = machine;
  try {
    await step(session.emit, `Delete machine ${name}`, () => deleteMachine(session, machine));
    await removeNode(session, kube, name);
    await step(session.emit, `Add a machine to ${group.name}`, () => growGroup(session, group));
  } catch (cause) {
    const { code, message } = toGketestError(cause);
    throw new GketestError(code, `${message}\nPool ${machine.pool} may be one node short in ${group.zone}.`, {
      hint: shellLine(resizeGroupCommand(session, group, machine.siblings.length)),
      cause,
    });
  }
}

function removeNode({ emit, signal }: Session, kube: Kube, name: string): Promise<unknown> {
  return step(emit, `Remove node ${name}`, () =>
    kube.kubectl(removeArguments(name), { signal, retry: true }),
  );
}

async function newMachine(
  { gcloud, signal }: Session,
  { group, siblings }: Machine,
): Promise<string | undefined> {
  const instances = await listInstances(gcloud, group, signal);
  return instances.find(({ name, leaving }) => name && !leaving && !siblings.includes(name))?.name;
}

async function waitForNewNode(
  session: Session,
  kube: Kube,
  machine: Machine,
  named: string | undefined,
): Promise<string | undefined> {
  let name = named;
  const pending = async (signal: AbortSignal): Promise<string | undefined> => {
    name ??= await newMachine({ ...session, signal }, machine);
    if (!name) return `${machine.group.name} has no new machine yet`;
    const nodes = await listNodes(kube, signal);
    // The old kubelet may have registered again before its machine stopped.
    if (nodes.some((node) => node.name === machine.name))
      await kube.kubectl(removeArguments(machine.name), { signal, retry: true });
    return nodes.some((node) => node.name === name && isUsable(node)) ? undefined : `${name} is not Ready`;
  };
  await step(session.emit, 'Wait for the new node', (progress) => {
    const options = {
      what: 'the new node',
      timeoutMs: deadlineMs(session, 45),
      signal: session.signal,
      progress,
    };
    return waitingOn(session.emit, 'nodes', () => poll(options, pending));
  });
  return name;
}
