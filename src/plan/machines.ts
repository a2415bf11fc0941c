// The steps that take single machines out of a pool and put new ones in.
import { deleteMachineCommand, type Machine, resizeGroupCommand } from '../gcloud/instance-groups.js';
import { inTurn, type PlanContext, type Step } from './step.js';

export function removeNodeArguments(node: string): string[] {
  return ['delete', 'node', node, '--ignore-not-found', '--wait=false'];
}

export function removalSteps(place: PlanContext, machine: Machine, drain = false): Step[] {
  const { name } = machine;
  const draining = ['kubectl', 'drain', name, '--ignore-daemonsets', '--delete-emptydir-data', '--force'];
  return inTurn<Step>([
    drain
      ? {
          kind: 'kubectl',
          id: 'drain',
          description: `Drain node ${name}`,
          place,
          command: draining,
          minutes: 60,
        }
      : [],
    {
      kind: 'delete-machine',
      id: 'delete-machine',
      description: `Delete machine ${name}`,
      place,
      machine,
      command: deleteMachineCommand(place, machine),
    },
    {
      kind: 'kubectl',
      id: 'remove-node',
      description: `Remove node ${name}`,
      place,
      command: ['kubectl', ...removeNodeArguments(name)],
    },
  ]);
}

/** Resizing the pool would set every zone's size, so it is the machine's own group that grows. */
export function replacementSteps(place: PlanContext, machine: Machine, drain = false): Step[] {
  const { group, siblings } = machine;
  const command = resizeGroupCommand(place, group, siblings.length);
  const description = `Add a machine to ${group.name}`;
  return inTurn<Step>([
    removalSteps(place, machine, drain),
    { kind: 'add-machine', id: 'add-machine', description, place, machine, command },
  ]);
}
