// Lists and drains stocks. fill.ts fills them.
import type { Config } from '../config/types.js';
import { GketestError, toGketestError } from '../errors.js';
import { listClusters } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { checkToken } from '../kube/credentials.js';
import { aboutMember } from '../model/group.js';
import type { Session } from '../model/session.js';
import { isMadeFrom, type Standing, stockOf } from '../model/stock.js';
import type { DrainResult, StockCluster, StockList, StockState } from '../model/stock-report.js';
import { onceIdle } from '../observe/idle.js';
import { summaryOf } from '../observe/info.js';
import { specOf, survey } from '../observe/stock.js';
import { retire } from '../rounds/retirement.js';

/** The clusters of one stock or of all, with a token ready for looking inside them. */
export async function listStocked(
  { gcloud, kubeSite, signal }: Session,
  { name, locations = [] }: { name?: string; locations?: string[] } = {},
): Promise<{ clusters: Cluster[]; unreachable: string[] }> {
  const [{ clusters, unreachable }] = await Promise.all([
    listClusters(gcloud, {}, signal),
    checkToken(kubeSite, signal),
  ]);
  const wanted = (cluster: Cluster): boolean => {
    const stock = stockOf(cluster);
    const inBounds = locations.length === 0 || locations.includes(cluster.location);
    return stock !== undefined && stock === (name ?? stock) && inBounds;
  };
  return { clusters: clusters.filter(wanted), unreachable };
}

export async function listStocks(session: Session, config: Config): Promise<StockList> {
  const { stock } = config;
  const [{ clusters, unreachable }, spec] = await Promise.all([
    listStocked(session),
    stock && specOf(session, config),
  ]);
  const isConfigs = (cluster: Cluster): boolean => stockOf(cluster) === stock?.name;
  const standings = await survey(session, clusters, (cluster) =>
    isConfigs(cluster) ? stock?.maxAge : undefined,
  );
  const entryOf = ({ cluster, state, reason }: Standing): StockCluster => ({
    ...summaryOf(session, cluster),
    state,
    reason: reason ?? null,
    matchesConfig: spec && isConfigs(cluster) ? isMadeFrom(cluster, config, spec) : null,
  });
  const names = new Set([...clusters.map(stockOf), stock?.name].filter((name) => name !== undefined));
  const stocks = [...names].sort().map((name) => {
    const own = standings.filter(({ cluster }) => stockOf(cluster) === name).map(entryOf);
    const count = (wanted: StockState): number => own.filter(({ state }) => state === wanted).length;
    return { name, ready: count('ready'), building: count('building'), taken: count('taken'), clusters: own };
  });
  return { stocks, unreachable };
}

/** Deletes every cluster of the stock that no job holds. */
export async function drainStock(session: Session, name: string, locations: string[]): Promise<DrainResult> {
  const { clusters, unreachable } = await listStocked(session, { name, locations });
  const result: DrainResult = { name, deleted: [], skipped: [], failed: [], unreachable };
  const standings = await survey(session, clusters);
  await Promise.all(
    standings.map((standing) => retireInto(session, standing, 'the stock is drained', result)),
  );
  return concluded(session, result);
}

/** Retires a cluster unless a job holds it, and records how that went. */
export function retireInto(
  outer: Session,
  listed: Standing,
  reason: string,
  result: DrainResult,
): Promise<void> {
  const { name, location } = listed.cluster;
  const session = aboutMember(outer, name);
  return recorded(name, result, async () => {
    // A cluster has no claim to win until GKE has made it.
    const idle = listed.state === 'building' ? await onceIdle(session, listed.cluster) : listed.cluster;
    const [standing] = idle === listed.cluster ? [listed] : await survey(session, idle ? [idle] : []);
    if (!standing || standing.state === 'taken' || standing.state === 'deleting') return;
    if (standing.silence) result.skipped.push({ name, location, reason: standing.silence });
    else if (await retire(session, standing)) result.deleted.push({ name, location, reason });
  });
}

/** One cluster's failure does not stop the others. */
export async function recorded(name: string, result: DrainResult, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (thrown) {
    const { code, message, hint = null } = toGketestError(thrown);
    result.failed.push({ name, code, message, hint });
  }
}

/** Throws if the call was interrupted, or is a dry run that has met a failure. */
export function concluded<T extends DrainResult>({ interruption, rehearsal }: Session, result: T): T {
  const failure = failureOf(result);
  if (interruption.aborted) {
    throw new GketestError('interrupted', failure?.message ?? 'Interrupted.', {
      hint: 'Run the same command again to finish.',
    });
  }
  if (rehearsal && failure) throw failure;
  return result;
}

/** All that failed, as one error. A leak outranks the rest. */
export function failureOf({ failed }: DrainResult): GketestError | undefined {
  const worst = failed.find(({ code }) => code === 'leaked') ?? failed[0];
  const lines = (texts: (string | null)[]): string => [...new Set(texts)].filter(Boolean).join('\n');
  const hint = lines(failed.map((each) => each.hint)) || undefined;
  return worst && new GketestError(worst.code, lines(failed.map(({ message }) => message)), { hint });
}
