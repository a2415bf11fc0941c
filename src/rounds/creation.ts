import { DEFAULT_POOL } from '../config/defaults.js';
import { zoneCount } from '../config/location.js';
import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster, ServerConfig } from '../gcloud/replies.js';
import type { Expectation } from '../model/findings.js';
import { LABEL, runOf } from '../model/labels.js';
import { planContext, type Session } from '../model/session.js';
import { lookFor } from '../observe/find.js';
import { checkPlan } from '../observe/preflight.js';
import { sized } from '../observe/sizes.js';
import { EMPTY } from '../plan/contents.js';
import { planCreation } from '../plan/create.js';
import { planDeploy } from '../plan/deploy.js';
import type { Plan } from '../plan/step.js';
import { planUpdate } from '../plan/update.js';
import { prepareFirewall } from './firewall.js';
import type { Round, Wish } from './round.js';
import { assertUsable } from './update.js';

/** Another call has made a cluster of this name, perhaps from another config. */
export class NameTaken extends GketestError {
  readonly cluster: Cluster;

  constructor(cluster: Cluster, name = cluster.name) {
    super('refused', `A cluster named ${name} already exists in ${cluster.location}. It was left alone.`, {
      hint: 'Choose another name, or leave it out to have one made up.',
    });
    this.cluster = cluster;
  }
}

/** Plans a cluster that does not exist. `offer` is the location's versions, if the config needs them. */
export async function prepareCreation(
  session: Session,
  { config, workloads, peers }: Wish,
  place: Place,
  { run, offer }: { run: string; offer: ServerConfig | undefined },
): Promise<Round> {
  const gke = planCreation(planContext(session, place), config, { offer, owner: session.owner, run });
  const resourceLabels = { [LABEL.run]: run, [LABEL.owner]: session.owner };
  const [{ steps: rules }] = await Promise.all([
    prepareFirewall(session, { config, peers }, { ...place, resourceLabels, network: config.network }),
    checkPlan(session, config, gke),
  ]);
  const replan = async (inner: Session): Promise<Plan> => {
    const { cluster } = await lookFor(inner, place);
    if (!cluster) return gke;
    if (runOf(cluster) !== run) throw new NameTaken(cluster);
    assertUsable(inner, cluster);
    const observed = await sized(inner, cluster);
    return planUpdate(planContext(inner, place), config, observed, { replace: true, prune: 'ignore' });
  };
  const { waitFor = 'nodes', autopilot = false } = config;
  const contents = waitFor === 'none' ? undefined : EMPTY;
  const plan = planDeploy(gke, { place, config, waitFor, autopilot, workloads, contents, rules });
  return { place, plan, replan, run, findings: { expectations: plannedSizes(config, place, gke) } };
}

function plannedSizes(config: Config, { location }: Place, { steps }: Plan): Expectation[] {
  const sizes = new Map(
    steps.flatMap((step) =>
      step.kind === 'gke' && step.sizeAfter !== undefined
        ? [[step.pool ?? DEFAULT_POOL, step.sizeAfter] as const]
        : [],
    ),
  );
  return [...sizes].map(([pool, size]) => {
    const { nodeLocations = config.nodeLocations, autoscaling } = config.pools[pool] ?? {};
    return {
      pool,
      total: size * zoneCount(location, nodeLocations),
      follows: autoscaling ? 'autoscaler' : 'fixed',
    };
  });
}
