// A job's way to a cluster from a stock: look at each in turn, claim one, and make it the job's.
import type { Custody } from '../custody/custody.js';
import { messageOf } from '../errors.js';
import { listClusters } from '../gcloud/clusters.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import type { Cluster } from '../gcloud/replies.js';
import { matchName, type Target } from '../model/names.js';
import type { Session } from '../model/session.js';
import { isHandedOver, isMadeFrom, type StockedConfig, stockOf, tooOld } from '../model/stock.js';
import { candidates } from '../observe/find.js';
import { checkMachine } from '../observe/preflight.js';
import { specOf } from '../observe/stock.js';
import { inTakingOrder } from '../plan/taking.js';
import { retire } from '../rounds/retirement.js';
import { type Miss, type Taken, type Taker, tryToTake } from './taking.js';

/** Either a cluster was taken, or the deploy goes on as usual: from this listing, if it still holds. */
export type Stocktaking = Taken | { listing?: Cluster[] };

/** More would not answer either: this machine is shut out. */
const MOST_SILENT = 3;

export async function takeFromStock(
  session: Session,
  config: StockedConfig,
  target: Target,
  job: Pick<Taker, 'run' | 'exclusive'>,
  custody: Custody,
): Promise<Stocktaking> {
  const [listing, spec] = await Promise.all([
    config.name ? candidates(session, target) : everything(session),
    specOf(session, config),
    // What is installed already needs no tool here.
    checkMachine(session, { pools: {} }),
  ]);
  const { clusters, group } = matchName(listing, target);
  const named = clusters.find(({ status }) => status !== 'STOPPING');
  // A cluster of the stock that is called by its own name is taken like any other.
  if (group || (named && (!stockOf(named) || isHandedOver(named)))) return { listing };
  const stocked = (named ? [named] : listing).filter(
    (cluster) => stockOf(cluster) === config.stock.name && cluster.status !== 'STOPPING',
  );
  const taker = { ...job, config, alias: named ? undefined : config.name, byOwnName: named !== undefined };
  const misses: Miss[] = [];
  const clearing: Promise<unknown>[] = [];
  try {
    for (const cluster of inTakingOrder(stocked, config.name ?? job.run)) {
      const hopeless = misses.filter((miss) => miss === 'out of reach').length >= MOST_SILENT;
      const miss = evident(session, cluster, config, spec) ?? (hopeless ? 'out of reach' : undefined);
      const outcome = miss ? { miss } : await tryToTake(session, taker, cluster, custody);
      if (!('miss' in outcome)) return outcome;
      misses.push(outcome.miss);
      if (!outcome.unfit) continue;
      const warn = (message: string): void => session.emit({ type: 'warning', message });
      warn(`Cluster ${cluster.name} from stock is unfit, and is deleted: ${outcome.unfit.reason}`);
      // It is the stock's and not the job's, and the next fill finishes what fails here.
      clearing.push(retire(session, outcome.unfit, false).catch((error: unknown) => warn(messageOf(error))));
    }
  } finally {
    await Promise.all(clearing);
  }
  if (!named) session.emit({ type: 'note', message: whyNone(config.stock.name, misses) });
  return misses.some((miss) => miss === 'taken' || miss === 'out of reach') ? {} : { listing };
}

/** An account that may not list clusters can still create one. */
async function everything({ gcloud, signal, emit }: Session): Promise<Cluster[]> {
  try {
    return (await listClusters(gcloud, {}, signal)).clusters;
  } catch (error) {
    if (!isGcloudError(error, 'denied')) throw error;
    emit({ type: 'warning', message: `The stock cannot be seen: ${error.message}` });
    return [];
  }
}

/** What the listing alone says against a cluster. */
function evident(session: Session, cluster: Cluster, config: StockedConfig, spec: string): Miss | undefined {
  if (isHandedOver(cluster)) return 'in use';
  if (!isMadeFrom(cluster, config, spec)) return 'made from another config';
  if (tooOld(cluster, session.gcloud.clock.now(), config.stock.maxAge)) return 'too old';
  if (cluster.status === 'PROVISIONING') return 'being built';
  return cluster.status === 'RECONCILING' ? 'being changed by GKE' : undefined;
}

function whyNone(stock: string, misses: Miss[]): string {
  const counts = [...new Set(misses)].map(
    (kind) => `${misses.filter((miss) => miss === kind).length} ${kind}`,
  );
  const state = counts.length > 0 ? `has no ready cluster (${counts.join(', ')})` : 'is empty';
  return `Stock ${stock} ${state}, so a cluster is created.`;
}
