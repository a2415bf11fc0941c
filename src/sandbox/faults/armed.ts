import { regionOf } from '../locations.js';
import { ApiError } from '../server/api-error.js';
import type { Subject } from '../server/route.js';
import type { World } from '../world.js';
import { type Effect, FAULTS, type FaultClass, type FaultKind } from './catalog.js';
import { COMPUTE_PERMISSIONS, type RequestKind } from './requests.js';

export interface Fault {
  kind: FaultKind;
  /** A zone, or a region with its zones. */
  location?: string;
  cluster?: string;
  pool?: string;
  request?: RequestKind | 'read' | 'change';
  /** Default 1, for most kinds. */
  times?: number | 'always';
  /** How many matching requests pass unharmed first. */
  skip?: number;
  /** How long it lasts, or how long a failing operation runs first. */
  seconds?: number;
  /** In place of GKE's usual text. */
  message?: string;
}

/** `times` and `skip` count down. */
export type ArmedFault = Fault & Required<Pick<Fault, 'times' | 'skip'>>;

const DEFAULT_SECONDS = 5;

export function durationMs(fault: Fault): number {
  return (fault.seconds ?? DEFAULT_SECONDS) * 1000;
}

export function effectOf(fault: Fault): Effect {
  return FAULTS[fault.kind].effect;
}

export function isIn(location: string, area: string | undefined): boolean {
  return area === undefined || location === area || regionOf(location) === area;
}

export function strikes(fault: Fault, subject: Subject): boolean {
  const { request, location, cluster, pool } = fault;
  const usual: FaultClass = FAULTS[fault.kind];
  const requests = [subject.kind, subject.changes ? 'change' : 'read'];
  const places = [subject.location ?? '-', ...(subject.zones ?? [])];
  return (
    (request ? requests.includes(request) : usual.strikes.includes(subject.kind)) &&
    // A partial list's location is what goes missing from it, not what it asked for.
    (usual.effect === 'partial' || places.some((place) => isIn(place, location))) &&
    (cluster === undefined || cluster === subject.cluster) &&
    (pool === undefined || pool === subject.pool)
  );
}

/** Uses up one strike of the first fault that has one of these effects on this request. */
export function takeFault(world: World, subject: Subject, effects: Effect[]): Fault | undefined {
  for (const fault of world.faults) {
    if (!effects.includes(effectOf(fault)) || !strikes(fault, subject)) continue;
    if (fault.skip > 0) {
      fault.skip--;
      continue;
    }
    if (fault.times !== 'always' && --fault.times === 0) disarm(world, fault);
    return fault;
  }
  return undefined;
}

export function disarm(world: World, fault: Fault): void {
  world.faults = world.faults.filter((other) => other !== fault);
}

/** What an armed fault says is wrong with the cluster or pool that `subject` describes. */
export function standingTrouble(world: World, subject: Subject): ApiError | undefined {
  const fault = world.faults.find((each) => effectOf(each) === 'status' && strikes(each, subject));
  return fault && faultError(fault, subject);
}

export function faultError(fault: Fault, subject: Subject): ApiError {
  const { kind, project = '', location = '', cluster = '' } = subject;
  const { status = 'INTERNAL', message: general = '' }: FaultClass = FAULTS[fault.kind];
  const permission = fault.kind === 'permission' && COMPUTE_PERMISSIONS[kind];
  const message = permission ? `Required 'compute.${permission}' permission for 'projects/PROJECT'` : general;
  const names = { PROJECT: project, LOCATION: location, REGION: regionOf(location), CLUSTER_NAME: cluster };
  const usual = message.replace(
    /PROJECT|LOCATION|REGION|CLUSTER_NAME/g,
    (key) => names[key as keyof typeof names],
  );
  return new ApiError(status, fault.message ?? usual);
}
