// The steps by which a job takes a cluster from a stock.
import { sha256 } from '../addons/workload.js';
import { DEFAULTS } from '../config/defaults.js';
import type { Cluster } from '../gcloud/replies.js';
import type { StockClaim } from '../kube/stock-claim.js';
import { accessLabels, expiryAfter, LABEL } from '../model/labels.js';
import { FREE, holderOf, type StockedConfig } from '../model/stock.js';
import { EMPTY, planContents } from './contents.js';
import { holdSteps, labelSteps } from './expiry.js';
import { inTurn, type Plan, type PlanContext, type Step } from './step.js';
import { claimSteps } from './stock.js';

export interface Taking {
  config: StockedConfig;
  /** The cluster as it was listed. */
  cluster: Cluster;
  /** As it is once the job has won it. */
  claim: StockClaim;
  job: string;
  owner: string;
}

/**
 * Older clusters first, by the hour. Within one, each `key` has an order of its own, so that a burst of jobs
 * spreads out. Two calls with the same key agree on the order whatever they have listed, and so meet.
 */
export function inTakingOrder(clusters: Cluster[], key: string): Cluster[] {
  const rank = ({ createTime = '', name }: Cluster): string =>
    createTime.slice(0, 13) + sha256(`${key} ${name}`);
  return clusters.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1));
}

export function planClaim({ config, cluster, claim }: Taking): Plan {
  return { steps: claimSteps(cluster, `Claim ${cluster.name} from stock ${config.stock.name}`, FREE, claim) };
}

/**
 * Makes a claimed cluster the job's. `live` is its latest read, and `binding` the call that binds the account.
 * It keeps the filler's `gketest-run`, which its disks and firewall rules go by.
 */
export function planHandover(
  context: PlanContext,
  { config, cluster, claim, job, owner }: Taking,
  live: Cluster,
  binding: string[] | undefined,
): Plan {
  const place = { name: cluster.name, location: cluster.location };
  const { alias } = claim;
  const expiry = expiryAfter(config.ttl ?? DEFAULTS.ttl, context.now);
  const fillers = Object.keys(cluster.resourceLabels).filter((key) => !/^(gketest|goog)-/.test(key));
  const labels = labelSteps(context, live, {
    ...Object.fromEntries(fillers.map((key) => [key, undefined])),
    ...config.labels,
    ...accessLabels(config),
    [LABEL.expires]: String(expiry),
    [LABEL.owner]: owner,
    [LABEL.job]: job,
    [LABEL.alias]: alias,
  });
  const holds = config.holdVersions ? holdSteps(context, live, expiry) : [];
  const description = `Confirm that ${place.name} is the job's`;
  const bounds = [config.location ?? []].flat();
  const confirm: Step = { kind: 'handover', id: 'confirm', description, place, job, alias, bounds };
  const seal = claimSteps(place, `Mark ${place.name} as in use`, claim.holder, {
    ...claim,
    holder: holderOf('serving', job),
  });
  const access = { endpoint: config.endpoint, rateLimit: config.rateLimit };
  const share: Step = { kind: 'share', id: 'share', description: 'Write the kubeconfig', place, access };
  // The labels show within a second, which spares the two gcloud starts that wait for their operation.
  const outside = inTurn([labels.map((step) => ({ ...step, wait: false })), confirm, seal, ...holds]);
  const inside = planContents(place, { pools: {} }, [], { ...EMPTY, binding }, []).steps;
  return { steps: inTurn([[...outside, ...inside], share]) };
}
