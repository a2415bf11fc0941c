// Puts GKE's changes, the steps inside the cluster and the waits together.
import type { Workload } from '../addons/workload.js';
import type { Config, WaitFor } from '../config/types.js';
import type { Place } from '../gcloud/clusters.js';
import { type Contents, planContents } from './contents.js';
import { inTurn, type Plan, type Step } from './step.js';
import { readStep, withWaits } from './waits.js';

export interface Deploying {
  place: Place;
  config: Config;
  waitFor: WaitFor;
  autopilot: boolean;
  workloads: Workload[];
  /** Nothing where the steps inside the cluster cannot be planned yet, or are not wanted. */
  contents: Contents | undefined;
  /** The steps for its firewall rules, which go beside all others. */
  rules?: Step[];
  /** Pools that GKE has been asked for by an earlier call, and that must have come. */
  requested?: string[] | undefined;
}

/** Pools come up on one side. Credentials, the role binding and add-ons go ahead on the other. */
export function planDeploy(gke: Plan, deploying: Deploying): Plan {
  const { place, config, waitFor, autopilot, workloads, contents, requested, rules = [] } = deploying;
  const access = { endpoint: config.endpoint, rateLimit: config.rateLimit };
  const create = gke.steps.filter(({ id }) => id === 'create');
  const changes = gke.steps.filter(({ id }) => id !== 'create');
  const connect = create.map(() => readStep('connect', place, { access }));
  // A new cluster's pools have the size that they were asked for, which spares a listing.
  const readsBack = create.length === 0 && (changes.length > 0 || requested !== undefined);
  const outside = withWaits([...changes, ...connect], {
    place,
    waitFor,
    reason: `${requested ? 'waiting for' : 'changing'} the pools of ${place.name}`,
    pause: requested !== undefined,
    read: readsBack
      ? { sizes: true, access, pools: requested ?? (autopilot ? [] : Object.keys(config.pools)) }
      : undefined,
    nodes: autopilot ? false : {},
  });

  const nodesUp = outside.filter(({ kind }) => kind !== 'pause' && kind !== 'stable').map(({ id }) => id);
  const within = contents && planContents(place, config, workloads, contents, nodesUp);
  const pods: Step[] =
    contents && waitFor === 'pods'
      ? [{ kind: 'pods', id: 'pods', description: 'Wait for the pods', place, after: nodesUp }]
      : [];
  const opening = changes.filter((step) => step.kind === 'gke' && step.opensEndpoint).map(({ id }) => id);
  // An add-on's webhook may be out of reach without its rule.
  const opened = rules.map(({ id }) => id);
  const inside = inTurn([within?.steps ?? [], pods]).map((step) => ({
    ...step,
    after: [...(step.after ?? []), 'connect', ...opening, ...(step.kind === 'install' ? opened : [])],
  }));

  // The last read shows what took minutes, and that nobody has begun to delete the cluster meanwhile.
  const tookTime =
    [...changes, ...inside].some(({ command }) => command) && (waitFor !== 'none' || !readsBack);
  const last = { ...readStep('confirm', place), after: [...nodesUp, ...inside.map(({ id }) => id)] };
  const share: Step = { kind: 'share', id: 'share', description: 'Write the kubeconfig', place, access };
  const steps = inTurn([create, [...outside, ...inside, ...(tookTime ? [last] : [])], share]);
  return {
    steps: steps.toSpliced(create.length + outside.length, 0, ...rules),
    notes: [...(gke.notes ?? []), ...(within?.notes ?? [])],
    warnings: gke.warnings ?? [],
  };
}
