// Turns a seed into a life cycle: the commands, and the faults and the kill that each one meets.
import { createHash } from 'node:crypto';
import type { Fault } from '../../src/sandbox/faults/armed.js';
import { FAULT_KINDS, FAULTS, type FaultClass } from '../../src/sandbox/faults/catalog.js';
import type { RequestKind } from '../../src/sandbox/faults/requests.js';

export const NAME = 'soak';

export type Verb = 'deploy' | 'resize' | 'upgrade' | 'destroy' | 'destroy --no-wait' | 'gc' | 'run';

/** Sent this long after the command has printed that many lines, which holds on a slow machine too. */
export interface Kill {
  signal: 'SIGINT' | 'SIGTERM' | 'SIGKILL';
  afterLines: number;
  delayMs: number;
}

export interface Act {
  verb: Verb;
  faults: Fault[];
  kill?: Kill;
}

export interface Scenario {
  controlPlane: boolean;
  secondPool: boolean;
  /** The first is where the cluster goes, unless it is out of stock. */
  locations: string[];
  acts: Act[];
}

const READS: RequestKind[] = ['token', 'getCluster', 'listOperations', 'getOperation'];
const CREATING: RequestKind[] = ['createCluster', 'createPool'];
const DELETING: RequestKind[] = ['deleteCluster', 'deleteDisk', 'readDisks', 'listClusters'];

/** The requests that each command makes, so that a fault has something to strike. */
const REQUESTS: Record<Verb, RequestKind[]> = {
  deploy: CREATING,
  resize: ['resize'],
  upgrade: ['upgradeControlPlane', 'upgradePool'],
  destroy: DELETING,
  'destroy --no-wait': ['deleteCluster'],
  gc: DELETING,
  run: [...CREATING, 'deleteCluster'],
};

/** GKE saying that a living cluster does not exist is a lie that no client can see through. */
const KINDS = FAULT_KINDS.filter((kind) => kind !== 'absent');

class Dice {
  readonly #seed: number;
  #throws = 0;

  constructor(seed: number) {
    this.#seed = seed;
  }

  below(limit: number): number {
    return (
      createHash('sha256')
        .update(`${this.#seed}/${this.#throws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }
}

export function scenarioOf(seed: number): Scenario {
  const dice = new Dice(seed);
  const verbs: Verb[] = dice.chance(30)
    ? ['run']
    : [
        'deploy',
        ...(dice.chance(30) ? [dice.pick<Verb>(['resize', 'resize', 'upgrade'])] : []),
        dice.pick<Verb>(['destroy', 'destroy', 'destroy --no-wait', 'gc']),
      ];
  const victim = dice.below(verbs.length);
  const controlPlane = dice.chance(12);
  const secondPool = dice.chance(25);
  return {
    controlPlane,
    secondPool,
    locations: dice.pick([['us-east1-b'], ['us-east1-b', 'us-central1-a'], ['us-east1']]),
    acts: verbs.map((verb, index) => {
      const faults = Array.from({ length: dice.pick([0, 1, 1, 2]) }, () => faultFor(verb, secondPool, dice));
      const killed = index === victim && (faults.length === 0 || dice.chance(40));
      return { verb, faults, ...(killed && { kill: killFor(verb, dice) }) };
    }),
  };
}

function faultFor(verb: Verb, secondPool: boolean, dice: Dice): Fault {
  const made = REQUESTS[verb].filter((request) => secondPool || request !== 'createPool');
  const request = dice.pick(dice.chance(75) ? made : READS);
  const kind = dice.pick(KINDS.filter((each) => (FAULTS[each] as FaultClass).strikes.includes(request)));
  return { kind, request, times: dice.pick([1, 1, 2]), seconds: 1 + dice.below(3) };
}

function killFor(verb: Verb, dice: Dice): Kill {
  return {
    signal: dice.pick(['SIGINT', 'SIGTERM', 'SIGKILL', 'SIGKILL']),
    afterLines: 1 + dice.below({ run: 16, 'destroy --no-wait': 3 }[verb as string] ?? 8),
    delayMs: dice.below(800),
  };
}

export function describeAct({ verb, faults, kill }: Act): string {
  const troubles = [
    ...faults.map(({ kind, request }) => `${kind} on ${request}`),
    ...(kill ? [kill.signal] : []),
  ];
  return troubles.length > 0 ? `${verb} (${troubles.join(', ')})` : verb;
}
