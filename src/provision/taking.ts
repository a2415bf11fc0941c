// One try at one cluster of a stock.
import { randomUUID } from 'node:crypto';
import type { Custody } from '../custody/custody.js';
import { messageOf } from '../errors.js';
import { execute } from '../execute/execute.js';
import { ClaimLost } from '../execute/stock.js';
import type { Cluster } from '../gcloud/replies.js';
import type { StockClaim } from '../kube/stock-claim.js';
import { type Findings, findingsOf } from '../model/findings.js';
import { runOf } from '../model/labels.js';
import { planContext, type Session } from '../model/session.js';
import {
  flawOf,
  holderOf,
  type Standing,
  type StockedConfig,
  sizesIn,
  standingOf,
  takerOf,
} from '../model/stock.js';
import { readBinding } from '../observe/contents.js';
import { requireCluster } from '../observe/find.js';
import { inspect } from '../observe/stock.js';
import type { Plan } from '../plan/step.js';
import { planClaim, planHandover, type Taking } from '../plan/taking.js';
import { ahead } from '../process/wait.js';
import { NameTaken } from '../rounds/creation.js';
import { deleteCluster } from '../rounds/deletion.js';

export interface Taker {
  config: StockedConfig;
  run: string;
  /** The cluster is for this call alone. Otherwise it is for every `deploy` of its name. */
  exclusive: boolean;
  alias: string | undefined;
  /** The call has named this very cluster. */
  byOwnName: boolean;
}

/** Why a cluster was not taken. Each completes "2 …". */
export type Miss =
  | 'in use'
  | 'taken'
  | 'being built'
  | 'being changed by GKE'
  | 'made from another config'
  | 'too old'
  | 'unfit'
  | 'out of reach';

/** A dry run finds nothing. */
export interface Taken {
  findings: Findings | undefined;
}

/** With none of its keys, no other cluster is to be tried, and the name must be looked up again. */
export type Outcome = Taken | { miss: Miss; unfit?: Standing } | { listing?: never };

/** A `run` that has held a claim for longer without writing its name is dead. */
const RIVAL_MS = 60_000;
const MISSES = { building: 'being built', unreachable: 'out of reach' } as const;

export async function tryToTake(
  session: Session,
  taker: Taker,
  cluster: Cluster,
  custody: Custody,
): Promise<Outcome> {
  const { config, run, exclusive, alias } = taker;
  const seen = await inspect(session, cluster, config);
  const now = session.gcloud.clock.now();
  const standing = standingOf(seen, now, config.stock.maxAge);
  const { state, claim } = standing;
  if (state === 'building' || state === 'unreachable') return { miss: MISSES[state] };
  if (state === 'unfit' || !claim) return { miss: 'unfit', unfit: standing };
  const taking = { config, cluster, owner: session.owner };

  if (state === 'ready') {
    const since = new Date(now).toISOString();
    const resumable = exclusive ? undefined : 'true';
    const won = {
      ...taking,
      job: run,
      claim: { ...claim, holder: holderOf('taking', run), ticket: randomUUID(), since, alias, resumable },
    };
    const binding = ahead(readBinding(session, cluster));
    try {
      await execute(session, planClaim(won));
    } catch (error) {
      session.signal.throwIfAborted();
      if (error instanceof ClaimLost) return tryToTake(session, taker, cluster, custody);
      session.emit({ type: 'warning', message: `${cluster.name} could not be claimed: ${messageOf(error)}` });
      return { miss: 'out of reach' };
    }
    // Every claimant has seen the same gketest-run, so only the winner may hold the cluster by it.
    await custody.hold(cluster, runOf(cluster));
    return handOver(session, won, standing, binding).catch((error: unknown) =>
      discard(session, cluster, custody, error),
    );
  }

  if (!taker.byOwnName && (alias === undefined || claim.alias !== alias)) return { miss: 'taken' };
  const job = takerOf(claim);
  if (!job) return {};
  if (claim.resumable && !exclusive && !flawOf(cluster, claim, seen.nodes ?? [])) {
    // Another deploy of this name is at work, or was killed. Its steps are safe to repeat.
    return handOver(session, { ...taking, job, claim }, standing, readBinding(session, cluster));
  }
  if (isFresh(claim, now)) throw new NameTaken(cluster, alias);
  return { miss: 'taken' };
}

function isFresh({ since = '' }: StockClaim, now: number): boolean {
  return now - Date.parse(since) < RIVAL_MS;
}

async function handOver(
  session: Session,
  taking: Taking,
  { nodes = [] }: Standing,
  reading: Promise<string[] | undefined>,
): Promise<Taken> {
  const { cluster, claim } = taking;
  const binding = await reading;
  const context = planContext(session, cluster);
  const planFor = (live: Cluster): Plan => planHandover(context, taking, live, binding);
  const sizeOf = (pool: string): number =>
    sizesIn(claim).get(pool) ?? nodes.filter((node) => node.pool === pool).length;
  const sizes = new Map(cluster.nodePools.map(({ name }) => [name, [sizeOf(name)]]));
  const findings = { ...findingsOf({ cluster, sizes }), nodes };
  await execute(session, planFor(cluster), {
    findings,
    replan: async (inner) => planFor(await requireCluster(inner, cluster)),
  });
  return { findings: session.rehearsal ? undefined : findings };
}

/** What stopped one handover would stop the next, so no more of the stock is spent on it. */
async function discard(
  session: Session,
  cluster: Cluster,
  custody: Custody,
  cause: unknown,
): Promise<Outcome> {
  if (session.signal.aborted) throw cause;
  const message = `Cluster ${cluster.name} from stock could not be handed over, and is deleted: ${messageOf(cause)}`;
  session.emit({ type: 'warning', message });
  await deleteCluster(session, cluster, { mayDelete: () => true, wait: false });
  await custody.letGo(cluster);
  return {};
}
