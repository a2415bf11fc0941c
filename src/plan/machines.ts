// The steps that take single machines out of a pool and put new ones in.
import { deleteMachineCommand, type Machine, resizeGroupCommand } from '../gcloud/instance-groups.js';
import { inTurn, kubectlStep, type PlanContext, type Step } from './step.js';

export function removeNodeArguments(node: string): string[] {
  return ['delete', 'node', node, '--ignore-not-found', '--wait=false'];
}

export function removalSteps(place: PlanContext, machine: Machine, drain = false): Step[] {
  const { name } = machine;
  const draining = ['drain', name, '--ignore-daemonsets', '--delete-emptydir-data', '--force'];
  const [description, command] = [`Delete machine ${name}`, deleteMachineCommand(place, machine)];
  return inTurn<Step>([
    drain ? kubectlStep(place, `Drain node ${name}`, draining, { minutes: 60 }) : [],
    { kind: 'delete-machine', id: 'delete-machine', description, place, machine, command },
    kubectlStep(place, `Remove node ${name}`, removeNodeArguments(name)),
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
