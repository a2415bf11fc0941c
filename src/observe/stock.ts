// Looks inside the clusters of a stock, and at what a config would build.
import PQueue from 'p-queue';
import { workloadsDigest } from '../addons/sources/desired.js';
import { digestOf } from '../addons/workload.js';
import { DEFAULTS } from '../config/defaults.js';
import type { Config } from '../config/types.js';
import { toGketestError } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import { KubeError } from '../kube/kube-error.js';
import { listNodes } from '../kube/nodes.js';
import { readClaim } from '../kube/stock-claim.js';
import { type Access, connect } from '../model/connect.js';
import type { Session } from '../model/session.js';
import {
  FREE,
  type Inspection,
  needsInspection,
  type Standing,
  standingOf,
  stockOf,
  takerOf,
} from '../model/stock.js';
import { withDeadline } from '../process/wait.js';

const PATIENCE_MS = 20_000;
const INSPECTIONS_AT_ONCE = 8;

/** The `gketest-spec` label: a digest of all that decides what is built, the same on any machine and path. */
export async function specOf({ site, emit, signal }: Session, config: Config): Promise<string> {
  const { name, ttl, labels, stock, project, location, addons, ...built } = config;
  const pools = Object.entries(config.pools).map(([key, { bootstrap, ...pool }]) => [key, pool]);
  const installed = await workloadsDigest(config, { env: site.env, emit, signal });
  const defaults = [DEFAULTS.nodes, DEFAULTS.machineType];
  return digestOf({ ...built, pools: Object.fromEntries(pools) }, installed, defaults).slice(0, 20);
}

/** Reads a cluster's claim, and its nodes if it may yet go to a job. Only a lost login is thrown. */
export async function inspect(session: Session, cluster: Cluster, access?: Access): Promise<Inspection> {
  if (!needsInspection(cluster)) return { cluster };
  const deadline = { timeoutMs: PATIENCE_MS, signal: session.signal, waitingFor: (): string => 'its API' };
  try {
    const kube = await connect(session, cluster, access);
    return await withDeadline(deadline, async (signal) => {
      const claim = await readClaim(kube, signal);
      const open = claim?.holder === FREE || takerOf(claim);
      return { cluster, claim, nodes: open ? await listNodes(kube, signal) : undefined };
    });
  } catch (error) {
    session.signal.throwIfAborted();
    if (error instanceof KubeError && error.kind === 'login') throw error;
    return { cluster, silence: error instanceof KubeError ? error.reason : toGketestError(error).message };
  }
}

/** The clusters that a job has claimed, but was stopped before it could label. */
export async function halfTakenBy(session: Session, listing: Cluster[], job: string): Promise<Cluster[]> {
  const standings = await survey(session, listing.filter(stockOf));
  return standings.filter(({ claim }) => takerOf(claim) === job).map(({ cluster }) => cluster);
}

/** Where each of these stands, oldest first. */
export function survey(
  session: Session,
  clusters: Cluster[],
  maxAgeOf: (cluster: Cluster) => string | undefined = () => undefined,
): Promise<Standing[]> {
  const key = ({ createTime, name }: Cluster): string => `${createTime} ${name}`;
  const looks = clusters
    .toSorted((a, b) => (key(a) < key(b) ? -1 : 1))
    .map((cluster) => async () => {
      return standingOf(await inspect(session, cluster), session.gcloud.clock.now(), maxAgeOf(cluster));
    });
  return new PQueue({ concurrency: INSPECTIONS_AT_ONCE }).addAll(looks);
}
