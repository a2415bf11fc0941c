// A plan is plain data, made by pure functions of what is wanted and what was observed. Running a
// command again is therefore also how it resumes.

import type { Installation } from '../addons/install/install.js';
import type { FirewallRule } from '../config/types.js';
import type { Place } from '../gcloud/clusters.js';
import type { Scope } from '../gcloud/gcloud.js';
import type { Machine } from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';
import type { StockClaim } from '../kube/stock-claim.js';
import type { Balancer } from '../model/belongings.js';
import type { Access } from '../model/connect.js';
import type { OwnRule, Parties } from '../model/firewall.js';
import type { Change, Leftover, PlannedStep } from '../model/reports.js';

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
  /** Epoch milliseconds, by GKE's clock. */
  now: number;
}

export interface StepBase {
  /** The same change has the same id in every plan. */
  id: string;
  /** An order, such as "Create pool db". */
  description: string;
  /** What a dry run prints. A step without one changes nothing in the cloud. */
  command?: string[];
  changes?: Change[];
  /** The steps that must be done first. An id that the plan does not have holds nothing up. */
  after?: string[];
  /** The steps that GKE must have accepted first. */
  afterAccepted?: string[];
  /** If it fails, the plan goes on, and its fate has the error. */
  optional?: boolean;
  /** Once begun, only an interruption stops it. */
  inseparable?: boolean;
  /** It runs whatever has failed beside it. This is the warning if its forerunners were sent and it is not done. */
  ifUndone?: string;
}

export interface ClusterStep extends StepBase {
  place: Place;
}

/** One operation of GKE's. */
export interface GkeStep extends ClusterStep {
  kind: 'gke';
  command: string[];
  /** The files that the command reads, by path. */
  files?: Record<string, string>;
  secrets?: string[];
  pool?: string;
  /** The types that its operation may have. */
  operationTypes: string[];
  /** False if the step ends once GKE has accepted it. */
  wait?: boolean | undefined;
  /** The pool's size per zone once the step is done, if it sets one. */
  sizeAfter?: number;
  /** How many nodes GKE works through, for the deadline. */
  nodes?: number;
  /** True if it cannot make the Kubernetes API falter, and so needs no pause. */
  harmless?: boolean;
  /** The Kubernetes API cannot be reached until this step is done. */
  opensEndpoint?: boolean;
}

/** What each further kind of step holds. `execute/runners.ts` has the code for each. */
interface Kinds {
  /** A kubectl call that is safe to repeat. A patient one waits out the API's outages while pools come up. */
  kubectl: { command: string[]; input?: string | undefined; minutes?: number; patient?: boolean };
  /** A call to Compute Engine, about the resource in `place`. With `unmarked`, a failure is no leak, but that warning if any. */
  compute: { command: string[]; removes?: Leftover; unmarked?: string };
  /** Reads the clusters that firewall rules name, once GKE has them. */
  parties: { parties: Parties; needsRanges: boolean };
  /** Creates or changes a firewall rule. Its command is completed with what `parties` has read. */
  rule: { command: string[]; key: string; wanted: FirewallRule; parties: Parties; live: OwnRule | undefined };
  /** Waits until these have lost their cloud resources. */
  release: { balancers: Balancer[] };
  binding: object;
  /** Asks for a service account's token, and writes the portable kubeconfig. */
  token: { command: string[]; seconds: number };
  /** An add-on or a bootstrap. Its deadline starts after `nodesUp`. */
  install: Installation & { nodesUp: string[] };
  'delete-machine': { machine: Machine };
  'add-machine': { machine: Machine };
  /** Reads the cluster afresh and writes its private kubeconfig. These pools must be there and sound. */
  read: { sizes?: boolean; access?: Access | undefined; pools?: string[] | undefined };
  /** Holds users' calls until some steps are done. */
  pause: { reason: string; until: string[] };
  nodes: { pools?: string[] | undefined; version?: string | undefined };
  /** Waits for whatever GKE is doing to the cluster. */
  idle: object;
  stable: object;
  pods: object;
  /** Moves the claim of a stock's cluster from one holder, or from none, to another. Only one caller succeeds. */
  claim: { command: string[]; input: string | undefined; from: string | undefined; to: StockClaim };
  /** Waits until GKE lists the cluster as this job's, and no other within `bounds` under its alias. */
  handover: { job: string; alias: string | undefined; bounds: string[] };
  /** Merges the cluster into the user's kubeconfig. */
  share: { access: Access };
  /** Writes the private kubeconfig. */
  connect: { cluster: Cluster };
  merge: { path: string };
}

export type Step = GkeStep | { [K in keyof Kinds]: ClusterStep & { kind: K } & Kinds[K] }[keyof Kinds];
export type StepOf<K extends Step['kind']> = Extract<Step, { kind: K }>;

export interface Plan<S extends Step = Step> {
  steps: S[];
  notes?: string[];
  warnings?: string[];
}

/** `more` may give it another id than its description. */
export function kubectlStep(
  place: Place,
  description: string,
  args: string[],
  more: Partial<StepOf<'kubectl'>> = {},
): Step {
  return { kind: 'kubectl', id: description, description, place, command: ['kubectl', ...args], ...more };
}

/** Orders steps: each entry comes after the one before it, and the steps of a list run side by side. */
export function inTurn<S extends Step>(entries: (S | S[])[]): S[] {
  const stages = entries
    .map((entry) => (Array.isArray(entry) ? entry : [entry]))
    .filter(({ length }) => length);
  return stages.flatMap((stage, index) => {
    const before = stages[index - 1]?.map(({ id }) => id) ?? [];
    return stage.map((step) => ({ ...step, after: [...(step.after ?? []), ...before] }));
  });
}

export function totalOf(perZone: number[] | undefined): number | undefined {
  return perZone?.reduce((sum, size) => sum + size, 0);
}

/** The changes among some steps, as a dry run reports them. */
export function shownSteps(steps: Step[]): PlannedStep[] {
  return steps.flatMap(({ description, command, changes }) =>
    command ? { description, command, ...(changes && { changes }) } : [],
  );
}
