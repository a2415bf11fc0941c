// A plan is plain data, made by pure functions of what is wanted and what was observed. Running a
// command again is therefore also how it resumes.
import type { Place } from '../gcloud/clusters.js';
import type { Scope } from '../gcloud/gcloud.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Change, PlannedStep } from '../model/reports.js';

/** By pool, the target size of each of its zones. A pool whose size cannot be read is absent. */
export type Sizes = Map<string, number[]>;

export interface Observed {
  cluster: Cluster;
  sizes: Sizes;
  /** The instance groups could not be read, so the sizes are counts of Nodes. */
  counted?: boolean;
}

export interface PlanContext extends Scope, Place {
  /** Where the files that commands read are kept. */
  inputsFolder: string;
  /** Epoch milliseconds. */
  now: number;
}

export interface Step {
  /** The same change has the same id in every plan. */
  id: string;
  description: string;
  command: string[];
  /** The files that the command reads, by path. */
  files?: Record<string, string>;
  secrets?: string[];
  changes?: Change[];
  pool?: string;
  /** The types that its operation may have. */
  operationTypes: string[];
  /** The pool's size per zone once the step is done, if it sets one. */
  sizeAfter?: number;
  /** How many nodes GKE works through, for the deadline. */
  nodes?: number;
  /** True if it cannot make the Kubernetes API falter, and so needs no pause. */
  harmless?: boolean;
  /** Once a sequence has begun such a step, only an interruption keeps it from the next one of this kind. */
  inseparable?: boolean;
  /** The warning to give if the step before this one was accepted and this one is not done. */
  ifUndone?: string;
  /** The Kubernetes API cannot be reached until this step is done. */
  opensEndpoint?: boolean;
}

/** Steps that run one after another. */
export type Sequence = Step[];
/** Sequences that run side by side. */
export type Phase = Sequence[];

export interface Plan {
  phases: Phase[];
  notes: string[];
}

export function stepsOf({ phases }: Pick<Plan, 'phases'>): Step[] {
  return phases.flat(2);
}

/** A phase for steps that GKE runs only one at a time in a cluster. */
export function inTurn(steps: Step[]): Phase {
  return [steps];
}

export function totalOf(perZone: number[] | undefined): number | undefined {
  return perZone?.reduce((sum, size) => sum + size, 0);
}

export function shownSteps(plan: Plan): PlannedStep[] {
  return stepsOf(plan).map(({ description, command, changes }) => ({
    description,
    command,
    ...(changes && { changes }),
  }));
}
