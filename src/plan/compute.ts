import type { Place } from '../gcloud/clusters.js';
import { type ComputeKind, computeArguments } from '../gcloud/compute.js';
import { gcloudCommand, type Scope } from '../gcloud/gcloud.js';
import type { Leftover } from '../model/reports.js';
import type { StepOf } from './step.js';

export function computeStep(
  scope: Scope,
  kind: ComputeKind,
  verb: string,
  { name, location }: Place,
  flags: string[] = [],
): Omit<StepOf<'compute'>, 'description'> {
  const command = gcloudCommand(scope, [...computeArguments(kind, verb, { name, location }), ...flags]);
  return { kind: 'compute', id: `${verb}/${kind}/${location}/${name}`, place: { name, location }, command };
}

/** One thing that cannot be deleted does not stop the others. */
export function removalStep(scope: Scope, kind: ComputeKind, removes: Leftover): StepOf<'compute'> {
  const { name, location, reason } = removes;
  const where = location === 'global' ? '' : ` in ${location}`;
  const description = `Delete ${kind.replaceAll('-', ' ')} ${name}${where}: ${reason}`;
  return { ...computeStep(scope, kind, 'delete', removes), description, removes, optional: true };
}
