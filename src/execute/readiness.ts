import { step, waitingOn } from '../events.js';
import type { Place } from '../gcloud/clusters.js';
import type { Kube } from '../kube/kube.js';
import { KubeError } from '../kube/kube-error.js';
import { listNodes, type NodeState } from '../kube/nodes.js';
import { deadlineMs, type Session } from '../model/session.js';
import { requireObserved } from '../observe/sizes.js';
import { type Observed, totalOf } from '../plan/step.js';
import { poll } from '../process/wait.js';

export interface Expectation {
  pool: string;
  /** Over all zones. Where it is unknown, the nodes that are there must be Ready. */
  total: number | undefined;
  /** `pinned` holds whatever happens. The others follow GKE's live target, which an autoscaler moves often. */
  follows: 'pinned' | 'fixed' | 'autoscaler';
  version?: string | undefined;
}

const REREAD_MS = { pinned: Number.POSITIVE_INFINITY, fixed: 30_000, autoscaler: 6000 };

export function expectationsOf({ cluster, sizes }: Observed): Expectation[] {
  return cluster.nodePools.map(({ name, autoscaling }) => ({
    pool: name,
    total: totalOf(sizes.get(name)),
    follows: autoscaling?.enabled ? 'autoscaler' : 'fixed',
  }));
}

/** A node turns Ready a moment before pods may land on it. One that somebody cordoned is theirs to release. */
export function isUsable({ ready, schedulable, cordoned }: NodeState): boolean {
  return ready && (schedulable || cordoned);
}

/** What a pool still lacks, if anything. */
export function shortfall({ pool, total, version }: Expectation, nodes: NodeState[]): string | undefined {
  const own = nodes.filter((node) => node.pool === pool);
  const wanted = total ?? own.length;
  const ready = own.filter(isUsable).length;
  if (own.length > wanted) return `${pool} has ${own.length} nodes, not ${wanted}`;
  if (ready < wanted) return `${pool} has ${ready} of ${wanted} nodes Ready`;
  const stale = version ? own.find((node) => node.version !== version) : undefined;
  return stale && `node ${stale.name} reports ${stale.version}, not ${version}`;
}

export interface Readiness {
  nodes: NodeState[];
  expectations: Expectation[];
}

/** Waits until each pool has exactly its nodes, all Ready. One listing serves all pools. */
export async function waitForNodes(
  session: Session,
  kube: Kube,
  place: Place,
  initial: Expectation[],
): Promise<Readiness> {
  let expectations = initial;
  let nodes: NodeState[] = [];
  let readAt = Date.now();
  const total = totalOf(initial.map((expectation) => expectation.total ?? 0)) ?? 0;

  const pending = async (signal: AbortSignal): Promise<string | undefined> => {
    const lagging = expectations.filter((expectation) => shortfall(expectation, nodes));
    if (lagging.some(({ follows }) => Date.now() - readAt > REREAD_MS[follows])) {
      expectations = following(expectations, await requireObserved({ ...session, signal }, place));
      readAt = Date.now();
    }
    try {
      nodes = await listNodes(kube, signal);
    } catch (error) {
      if (!(error instanceof KubeError) || !['unreachable', 'transient'].includes(error.kind)) throw error;
      return 'the Kubernetes API does not answer';
    }
    return expectations.flatMap((expectation) => shortfall(expectation, nodes) ?? []).join('; ') || undefined;
  };

  await step(session.emit, 'Wait for the nodes to be Ready', async (progress) => {
    const options = {
      what: `the nodes of ${place.name}`,
      timeoutMs: deadlineMs(session, 30 + total / 5),
      maxIntervalMs: 2000,
    };
    await waitingOn(session.emit, 'nodes', () =>
      poll({ ...options, signal: session.signal, progress }, pending),
    );
  });
  return { nodes, expectations };
}

function following(expectations: Expectation[], observed: Observed): Expectation[] {
  const live = new Map(expectationsOf(observed).map((expectation) => [expectation.pool, expectation]));
  return expectations.flatMap((expectation) => {
    // A count of Nodes would lower a fixed pool's target to whatever has registered so far.
    if (expectation.follows === 'pinned' || (expectation.follows === 'fixed' && observed.counted))
      return expectation;
    // The autoscaler deletes the pools that it provisioned.
    const current = live.get(expectation.pool);
    return current ? { ...current, version: expectation.version } : [];
  });
}
