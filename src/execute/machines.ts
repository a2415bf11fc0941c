// Single machines of a pool, which only Compute Engine's instance groups can address.
import * as z from 'zod';
import { step, waitingOn } from '../events.js';
import type { Place } from '../gcloud/clusters.js';
import { parseReply } from '../gcloud/gcloud.js';
import { GcloudError, isGcloudError } from '../gcloud/gcloud-error.js';
import {
  deleteMachineCommand,
  listInstances,
  type Machine,
  readTargetSize,
  resizeGroupCommand,
} from '../gcloud/instance-groups.js';
import { listNodes } from '../kube/nodes.js';
import { inside } from '../model/connect.js';
import { deadlineMs, type Session } from '../model/session.js';
import { newMachineOf } from '../observe/machines.js';
import { removeNodeArguments } from '../plan/machines.js';
import type { StepOf } from '../plan/step.js';
import { backoffMs, poll, sleep } from '../process/wait.js';
import { isUsable } from './nodes.js';
import type { Turn } from './runner.js';

const RESENDS = 5;

/** Deletes a machine, which also lowers its group's target by one. */
export async function deleteMachine(
  { session, report }: Turn,
  { machine }: StepOf<'delete-machine'>,
): Promise<void> {
  const { gcloud, signal } = session;
  const isGone = async (): Promise<boolean> =>
    !(await listInstances(gcloud, machine.group, signal)).some(
      ({ name, leaving }) => name === machine.name && !leaving,
    );
  const send = async (): Promise<void> => {
    const result = await gcloud.send(deleteMachineCommand(gcloud.scope, machine), { signal });
    const outcomes = parseReply(result, z.array(z.object({ status: z.string() })));
    if (outcomes.some(({ status }) => status === 'FAIL'))
      throw new GcloudError(`This command failed: ${result.command}`, result.stderr);
  };
  await report(() => sendUntilDone(session, isGone, send));
}

/** Adds one machine to one group, whose size an autoscaler may have moved since the plan was made. */
export async function addMachine(
  { session, report }: Turn,
  { machine: { group } }: StepOf<'add-machine'>,
): Promise<void> {
  const { gcloud, signal } = session;
  await report(async () => {
    const size = (await readTargetSize(gcloud, group, signal)) + 1;
    const hasGrown = async (): Promise<boolean> => (await readTargetSize(gcloud, group, signal)) >= size;
    await sendUntilDone(session, hasGrown, () =>
      gcloud.send(resizeGroupCommand(gcloud.scope, group, size), { signal }),
    );
  });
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

/** Waits until the machine that has taken another's place is a Ready node, and gives its name. */
export async function waitForSuccessor(
  session: Session,
  place: Place,
  machine: Machine,
  named: string | undefined,
): Promise<string | undefined> {
  const { kube } = inside(session, place);
  let name = named;
  const pending = async (signal: AbortSignal): Promise<string | undefined> => {
    name ??= await newMachineOf({ ...session, signal }, machine);
    if (!name) return `${machine.group.name} has no new machine yet`;
    const nodes = await listNodes(kube, signal);
    // The old kubelet may have registered again before its machine stopped.
    if (nodes.some((node) => node.name === machine.name))
      await kube.kubectl(removeNodeArguments(machine.name), { signal, retry: true });
    return nodes.some((node) => node.name === name && isUsable(node)) ? undefined : `${name} is not Ready`;
  };
  const patience = { what: 'the new node', timeoutMs: deadlineMs(session, 45), signal: session.signal };
  await step(session.emit, 'Wait for the new node', (progress) =>
    waitingOn(session.emit, 'nodes', () => poll({ ...patience, progress }, pending)),
  );
  return name;
}
