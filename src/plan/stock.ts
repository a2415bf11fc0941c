// What a stock needs built and retired, and the steps that move a cluster's claim.
import { APPLY } from '../addons/sources/apply.js';
import { DEFAULTS } from '../config/defaults.js';
import { formatDuration, parseDuration } from '../config/duration.js';
import type { Config } from '../config/types.js';
import type { Place } from '../gcloud/clusters.js';
import { CLAIM_NAMESPACE, claimWrite, type StockClaim } from '../kube/stock-claim.js';
import type { Findings } from '../model/findings.js';
import { LABEL } from '../model/labels.js';
import { FREE, isMadeFrom, MARGIN_MS, RETIRING, type Standing, type StockedConfig } from '../model/stock.js';
import { inTurn, type Plan, type Step } from './step.js';

export interface Refill {
  /** The ready clusters that stay. */
  ready: number;
  /** Builds under way that count. */
  building: number;
  toBuild: number;
  toRetire: { standing: Standing; reason: string; surplus: boolean }[];
}

/** `standings` are oldest first, so that fills which run at once keep the same clusters. */
export function planRefill(standings: Standing[], config: StockedConfig, spec: string): Refill {
  const { size } = config.stock;
  const current = standings.filter(({ cluster }) => isMadeFrom(cluster, config, spec));
  const kept = current
    .filter(({ state }) => state === 'ready')
    .reverse()
    .slice(0, size);
  const building = size > 0 ? current.filter(({ state }) => state === 'building').length : 0;
  const toRetire = standings.flatMap((standing) => {
    const { state, reason } = standing;
    // A build is left to its own filler, unless the stock is to be empty.
    const stays = state === 'building' ? size > 0 : ['taken', 'deleting'].includes(state);
    if (stays || kept.includes(standing)) return [];
    const surplus = !reason && current.includes(standing);
    return {
      standing,
      reason: reason ?? (surplus ? 'it is surplus' : 'it was made from another config'),
      surplus,
    };
  });
  return { ready: kept.length, building, toBuild: Math.max(0, size - kept.length - building), toRetire };
}

/** The config as a filler deploys it. The expiry covers the wait for a job, and then the job. */
export function stockingConfig({ stock, ...config }: StockedConfig, spec: string): Config {
  const jobTtl = config.ttl === undefined || config.ttl === 'never' ? DEFAULTS.ttl : config.ttl;
  return {
    ...config,
    ttl: formatDuration(parseDuration(stock.maxAge) + parseDuration(jobTtl) + MARGIN_MS),
    labels: { ...config.labels, [LABEL.stock]: stock.name, [LABEL.spec]: spec },
    // GKE must not upgrade it while it waits, and no job takes it before its nodes are Ready.
    holdVersions: config.holdVersions ?? true,
    ...(config.waitFor === 'api' && { waitFor: 'nodes' }),
  };
}

/** Only the caller for whom this step is done may go on. */
export function claimSteps(
  { name, location }: Place,
  description: string,
  from: string | undefined,
  to: StockClaim,
): Step[] {
  const place = { name, location };
  const { args, input } = claimWrite(from, to);
  const command = ['kubectl', ...args];
  const write: Step = { kind: 'claim', id: 'claim', description, place, command, input, from, to };
  if (from !== undefined) return [write];
  const namespace: Step = {
    kind: 'kubectl',
    id: 'namespace',
    description: `Create namespace ${CLAIM_NAMESPACE} in ${name}`,
    place,
    command: ['kubectl', ...APPLY, '--field-manager=gketest-stock', '--filename=-'],
    input: JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: CLAIM_NAMESPACE } }),
  };
  return inTurn([namespace, write]);
}

/** Lets jobs take a cluster that has been built. */
export function planOffer(place: Place, expectations: Findings['expectations'] = []): Plan {
  const fixed = expectations.filter(({ follows, total }) => follows !== 'autoscaler' && total !== undefined);
  const nodes = fixed.map(({ pool, total }) => `${pool}=${total}`).join(',');
  return { steps: claimSteps(place, `Put ${place.name} in stock`, undefined, { holder: FREE, nodes }) };
}

/** Wins a cluster in order to delete it. One in ERROR has no API to ask, and is handed to no job. */
export function planRetirement({ cluster, claim }: Standing): Plan {
  if (cluster.status === 'ERROR' || claim?.holder === RETIRING) return { steps: [] };
  const description = `Take ${cluster.name} out of stock`;
  return { steps: claimSteps(cluster, description, claim?.holder, { holder: RETIRING }) };
}
