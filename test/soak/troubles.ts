// Draws the faults and the kill that a command meets.
import type { Fault } from '../../src/sandbox/faults/armed.js';
import { FAULT_KINDS, FAULTS, type FaultClass } from '../../src/sandbox/faults/catalog.js';
import type { RequestKind } from '../../src/sandbox/faults/requests.js';
import type { Kill } from './command.js';
import type { Dice } from './dice.js';

export interface Troubles {
  faults?: Fault[];
  kill?: Kill | undefined;
}

const READS: RequestKind[] = ['token', 'getCluster', 'listOperations', 'getOperation'];

/** GKE saying that a living cluster does not exist is a lie that no client can see through. */
const KINDS = FAULT_KINDS.filter((kind) => kind !== 'absent');

/** Any fault that can strike one of these requests, or a read. */
export function anyFault(dice: Dice, requests: RequestKind[]): Fault {
  const request = dice.pick(dice.chance(75) ? requests : READS);
  const kind = dice.pick(KINDS.filter((each) => (FAULTS[each] as FaultClass).strikes.includes(request)));
  return { kind, request, times: dice.pick([1, 1, 2]), seconds: 1 + dice.below(3) };
}

/** `lines` is about how many the command prints. */
export function anyKill(dice: Dice, lines: number): Kill {
  return {
    signal: dice.pick(['SIGINT', 'SIGTERM', 'SIGKILL', 'SIGKILL']),
    after: 1 + dice.below(lines),
    delayMs: dice.below(800),
  };
}

export function anyTroubles(dice: Dice, requests: RequestKind[], lines: number): Troubles {
  const faults = Array.from({ length: dice.pick([0, 1, 1, 2]) }, () => anyFault(dice, requests));
  return { faults, kill: dice.chance(faults.length > 0 ? 20 : 70) ? anyKill(dice, lines) : undefined };
}

export function describeFault({ kind, request }: Fault): string {
  return request ? `${kind} on ${request}` : kind;
}
