import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import { GcloudError } from '../gcloud/gcloud-error.js';
import type { Cluster } from '../gcloud/replies.js';
import { connect, serverOf } from '../model/connect.js';
import { findingsOf, isAutopilot, troubleOf } from '../model/findings.js';
import { accessOf } from '../model/labels.js';
import {
  assertNotCollected,
  assertOurs,
  assertStays,
  commandFor,
  planContext,
  type Session,
} from '../model/session.js';
import { readContents } from '../observe/contents.js';
import { checkPlan } from '../observe/preflight.js';
import { observeAt } from '../observe/sizes.js';
import { clusterDifferences } from '../plan/cluster/updates.js';
import { EMPTY } from '../plan/contents.js';
import { planDeploy } from '../plan/deploy.js';
import { type Difference, shown } from '../plan/pool/differences.js';
import type { Observed, Plan } from '../plan/step.js';
import { differencesOf, planUpdate } from '../plan/update.js';
import { prepareFirewall } from './firewall.js';
import type { Round, Wish } from './round.js';

export interface Updating {
  /** GKE's part of the plan, where it is not the whole config's. */
  planFor?(observed: Observed): Plan;
  requested?: string[];
  /** Wait for an API that is away, rather than leave the cluster's inside to another round. */
  patient?: boolean;
}

/** Plans what brings a live cluster in line. A dry run shows a replacement that would be refused, and says so. */
export async function prepareUpdate(
  session: Session,
  wish: Wish,
  observed: Observed,
  updating: Updating = {},
): Promise<Round> {
  const { config, workloads } = wish;
  const { cluster } = observed;
  const place = { name: cluster.name, location: cluster.location };
  assertUsable(session, cluster);
  const replace = wish.replace || session.rehearsal !== undefined;
  const {
    planFor = (state) => planUpdate(planContext(session, place), config, state, { ...wish, replace }),
  } = updating;
  const gke = planFor(observed);
  const [{ steps: rules }] = await Promise.all([
    prepareFirewall(session, wish, cluster),
    checkPlan(session, config, gke),
  ]);
  const warnings = [...(gke.warnings ?? []), ...troublesOf(cluster)];
  if (
    !wish.replace &&
    gke.steps.some(({ changes }) => changes?.some((change) => change.class === 'new-pool'))
  )
    warnings.push('This plan replaces a pool, so deploy refuses it without --replace.');

  const { waitFor = accessOf(cluster).waitFor } = config;
  const opensEndpoint = gke.steps.some((step) => step.kind === 'gke' && step.opensEndpoint);
  const mayLackAddress = waitFor === 'none' || opensEndpoint || cluster.status === 'PROVISIONING';
  const kube =
    mayLackAddress && !serverOf(cluster, config.endpoint)
      ? undefined
      : await connect(session, cluster, config);
  const goesInside = waitFor !== 'none';
  const answers = goesInside && (updating.patient || (!opensEndpoint && (await kube?.probe(session.signal))));
  let contents = answers ? await readContents(session, cluster, config, workloads) : undefined;
  if (goesInside && !answers && session.rehearsal) {
    warnings.push(
      'The Kubernetes API does not answer, so some of the steps inside the cluster may be done already.',
    );
    contents = EMPTY;
  }
  const deploying = {
    place,
    config,
    waitFor,
    autopilot: isAutopilot(cluster),
    workloads,
    contents,
    rules,
    requested: updating.requested,
  };
  return {
    place,
    plan: planDeploy({ ...gke, warnings }, deploying),
    replan: async (inner) => planFor(await observeAt(inner, place)),
    findings: findingsOf(observed),
    partial: goesInside && !answers,
  };
}

export function assertUsable(session: Session, cluster: Cluster): void {
  assertOurs(session, cluster);
  assertStays(cluster);
  assertNotCollected(session, cluster);
  if (cluster.status !== 'ERROR') return;
  const what = `Cluster ${cluster.name} is broken. Remove it with: ${commandFor(session, 'destroy', cluster)}`;
  throw new GcloudError(what, troubleOf(cluster) ?? '');
}

/** What GKE says is wrong, short of what stops a deploy. */
export function troublesOf(cluster: Cluster): string[] {
  const own = troubleOf(cluster);
  const pools = cluster.nodePools.flatMap((pool) => {
    const trouble = troubleOf(pool);
    const state = pool.status === 'ERROR' ? 'broken, and is not waited for' : pool.status;
    return trouble ? `Pool ${pool.name} is ${state}: ${trouble}` : [];
  });
  return own ? [`Cluster ${cluster.name} is ${cluster.status}: ${own}`, ...pools] : pools;
}

/** The settings, sizes apart, that pools lack. */
export function unapplied(config: Config, cluster: Cluster): Difference[] {
  const differences = cluster.nodePools.flatMap((pool) =>
    differencesOf(config, { cluster, sizes: new Map() }, pool),
  );
  return differences.filter(({ key }) => key !== 'nodes');
}

export function assertApplied({ emit }: Session, config: Config, cluster: Cluster): void {
  const own = clusterDifferences(config, cluster).map((difference) => ({
    ...difference,
    setting: difference.key,
  }));
  for (const { key, setting, from, to } of [...own, ...unapplied(config, cluster)]) {
    const message = `${setting} is ${JSON.stringify(shown(from))} on GKE, not ${JSON.stringify(shown(to))}.`;
    const hint = 'Run deploy again, with --dry-run to see what is left.';
    // GKE may spell the values of these two in ways that we do not know.
    if (key === 'containerd' || key === 'systemConfig') emit({ type: 'warning', message });
    else throw new GketestError('failed', message, { hint });
  }
}
