// The one decision of what a command waits for, and for how long users' calls are held.
import type { WaitFor } from '../config/types.js';
import type { Place } from '../gcloud/clusters.js';
import { inTurn, type Step, type StepOf } from './step.js';

export interface Waits {
  place: Place;
  waitFor: WaitFor;
  /** What users' calls are held for, if a change can make the API falter. */
  reason: string;
  /** Hold them even with no such change. */
  pause?: boolean;
  /** The read that follows the changes. With `sizes`, the wait for nodes goes by it. */
  read?: Pick<StepOf<'read'>, 'sizes' | 'access' | 'pools'> | undefined;
  /** Which nodes to wait for: all by default, or none. */
  nodes?: Pick<StepOf<'nodes'>, 'pools' | 'version'> | false;
}

export function readStep(id: string, place: Place, read: Waits['read'] = {}): Step {
  return { kind: 'read', id, description: `Read cluster ${place.name}`, place, ...read };
}

/** Changes under a pause, which lasts until the nodes are as expected and the API is stable. */
export function withWaits(
  changes: Step[],
  { place, waitFor, reason, pause, read, nodes = {} }: Waits,
): Step[] {
  const waits = inTurn<Step>([
    nodes && (waitFor === 'nodes' || waitFor === 'pods')
      ? { kind: 'nodes', id: 'nodes', description: 'Wait for the nodes to be Ready', place, ...nodes }
      : [],
    waitFor === 'none' ? [] : { kind: 'stable', id: 'stable', description: 'Wait for a stable API', place },
  ]);
  const reads = read ? [readStep('read', place, read)] : [];
  const steps = inTurn(read?.sizes ? [changes, reads, waits] : [changes, [...reads, ...waits]]);
  if (!pause && !changes.some((step) => step.kind === 'gke' && !step.harmless)) return steps;
  const until = steps.map(({ id }) => id);
  return [{ kind: 'pause', id: 'pause', description: 'Hold other calls', place, reason, until }, ...steps];
}

/** A pool's upgrade moves its target for the time being. So targets are read first, where possible while GKE is at work. */
export function withSizesFirst(place: Place, changes: Step[]): Step[] {
  const isPools = (step: Step | undefined): boolean => step?.kind === 'gke' && step.pool !== undefined;
  const beside = changes.slice(0, isPools(changes[0]) ? 0 : 1).map(({ id }) => id);
  return [
    { ...readStep('sizes', place, { sizes: true }), afterAccepted: beside },
    ...changes.map((step) => (isPools(step) ? { ...step, after: [...(step.after ?? []), 'sizes'] } : step)),
  ];
}
