// A stock is the clusters that share a `gketest-stock` label. This says where each of them stands.
import { formatDuration, parseDuration } from '../config/duration.js';
import type { Config, Stock } from '../config/types.js';
import { GketestError } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import type { NodeState } from '../kube/nodes.js';
import type { StockClaim } from '../kube/stock-claim.js';
import { findingsOf, troubleOf } from './findings.js';
import { expiryOf, isGketests, LABEL } from './labels.js';
import type { StockState } from './stock-report.js';

export const FREE = 'free';
export const RETIRING = 'retiring';
/** No cluster is taken this close to its expiry, so `gc` never meets a job. */
export const MARGIN_MS = 10 * 60_000;
/** Taking lasts seconds. After this long, the job that began it is dead. */
const TAKING_MS = 10 * 60_000;
/** After this long, the filler of an unfinished cluster is dead. */
const BUILD_MS = 60 * 60_000;

export type StockedConfig = Config & { stock: Stock };

/** What was seen inside a cluster. */
export interface Inspection {
  cluster: Cluster;
  claim?: StockClaim | undefined;
  nodes?: NodeState[] | undefined;
  /** Why its API gave no answer. */
  silence?: string | undefined;
}

export interface Standing extends Inspection {
  state: StockState;
  /** Why it is `unfit` or `unreachable`. */
  reason?: string | undefined;
}

export function stockOf(cluster: Cluster): string | undefined {
  return isGketests(cluster) ? cluster.resourceLabels[LABEL.stock] : undefined;
}

/** No job has a cluster before this label is on it. */
export function isHandedOver(cluster: Cluster): boolean {
  return LABEL.job in cluster.resourceLabels;
}

/** A change would reach whichever job takes it, and a user who works on it would share it with that job. */
export function assertNotInStock(cluster: Cluster): void {
  const stock = stockOf(cluster);
  if (stock === undefined || isHandedOver(cluster) || cluster.status === 'STOPPING') return;
  throw new GketestError(
    'refused',
    `Cluster ${cluster.name} belongs to stock ${stock}, and was left alone.`,
    {
      hint: "To take a cluster, deploy the stock's config under a name of your own.",
    },
  );
}

export function holderOf(stage: 'taking' | 'serving', job: string): string {
  return `${stage}:${job}`;
}

/** The job that has won the claim, and is not yet done taking the cluster. */
export function takerOf(claim: StockClaim | undefined): string | undefined {
  return /^taking:(.+)/.exec(claim?.holder ?? '')?.[1];
}

/** `spec` is the config's digest. It leaves the location out, so that any of a list will do. */
export function isMadeFrom(cluster: Cluster, { location = cluster.location }: Config, spec: string): boolean {
  return cluster.resourceLabels[LABEL.spec] === spec && [location].flat().includes(cluster.location);
}

export function sizesIn({ nodes }: StockClaim): Map<string, number> {
  const pairs = nodes ? nodes.split(',').map((pair) => pair.split('=')) : [];
  return new Map(pairs.map(([pool = '', size]) => [pool, Number(size)]));
}

/** False where its labels and its status say all. */
export function needsInspection(cluster: Cluster): boolean {
  return !isHandedOver(cluster) && !['PROVISIONING', 'STOPPING', 'ERROR'].includes(cluster.status);
}

/** `maxAge` is that of the stock's config, where there is one. */
export function standingOf(seen: Inspection, now: number, maxAge?: string): Standing {
  const { cluster, claim, nodes = [], silence } = seen;
  const is = (state: StockState, reason?: string): Standing => ({ ...seen, state, reason });
  const young = now - Date.parse(cluster.createTime ?? '') < BUILD_MS;
  if (cluster.status === 'STOPPING') return is('deleting');
  if (isHandedOver(cluster)) return is('taken');
  if (cluster.status === 'ERROR') return is('unfit', troubleOf(cluster));
  if (silence) return cluster.status === 'RECONCILING' && young ? is('building') : is('unreachable', silence);
  if (!claim) return young ? is('building') : is('unfit', 'it was never finished');
  if (claim.holder === RETIRING) return is('unfit', 'its deletion was begun');
  if (takerOf(claim) && now - Date.parse(claim.since ?? '') > TAKING_MS)
    return is('unfit', 'a job claimed it and went no further');
  if (claim.holder !== FREE) return is('taken');
  const reason = tooOld(cluster, now, maxAge) ?? flawOf(cluster, claim, nodes);
  return reason ? is('unfit', reason) : is('ready');
}

export function tooOld(cluster: Cluster, now: number, maxAge: string | undefined): string | undefined {
  if (maxAge && now - Date.parse(cluster.createTime ?? '') > parseDuration(maxAge))
    return `it is older than ${formatDuration(parseDuration(maxAge))}`;
  const expiry = expiryOf(cluster) ?? 0;
  return expiry !== 'never' && expiry * 1000 - now < MARGIN_MS ? 'its time is up' : undefined;
}

/** What keeps a job from starting on it. */
export function flawOf(cluster: Cluster, claim: StockClaim, nodes: NodeState[]): string | undefined {
  const trouble = [cluster, ...cluster.nodePools].map(troubleOf).find(Boolean);
  if (trouble) return trouble;
  const sizes = sizesIn(claim);
  const live = findingsOf({ cluster, sizes: new Map() }).expectations.map(({ pool }) => pool);
  for (const pool of new Set([...sizes.keys(), ...live])) {
    const own = nodes.filter((node) => node.pool === pool);
    const wanted = sizes.get(pool) ?? own.length;
    const usable = own.filter(({ ready, schedulable }) => ready && schedulable).length;
    if (own.length > wanted) return `pool ${pool} has ${own.length} nodes, not ${wanted}`;
    if (usable < wanted) return `pool ${pool} has ${usable} of ${wanted} nodes Ready`;
  }
  return undefined;
}
