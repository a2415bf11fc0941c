import { waitingOn } from '../events.js';
import { KubeError } from '../kube/kube-error.js';
import { listNodes, type NodeState } from '../kube/nodes.js';
import { inside } from '../model/connect.js';
import { type Expectation, findingsOf, poolBroken, troubleOf } from '../model/findings.js';
import { assertStays, deadlineMs } from '../model/session.js';
import { observeAt } from '../observe/sizes.js';
import { type Observed, type StepOf, totalOf } from '../plan/step.js';
import { poll } from '../process/wait.js';
import type { Turn } from './runner.js';

const REREAD_MS = { pinned: 60_000, fixed: 30_000, autoscaler: 6000 };

/** A node turns Ready a moment before pods may land on it. One that somebody cordoned is theirs to release. */
export function isUsable({ ready, schedulable, cordoned }: NodeState): boolean {
  return ready && (schedulable || cordoned);
}

/** What a pool still lacks, if anything. */
export function shortfall(
  { pool, total, version }: Expectation & { version?: string | undefined },
  nodes: NodeState[],
): string | undefined {
  const own = nodes.filter((node) => node.pool === pool);
  const wanted = total ?? own.length;
  const ready = own.filter(isUsable).length;
  if (own.length > wanted) return `${pool} has ${own.length} nodes, not ${wanted}`;
  if (ready < wanted) return `${pool} has ${ready} of ${wanted} nodes Ready`;
  const stale = version ? own.find((node) => node.version !== version) : undefined;
  return stale && `node ${stale.name} reports ${stale.version}, not ${version}`;
}

/** Waits until each pool has exactly its nodes, all Ready. One listing serves all pools. */
export async function waitForNodes(
  { session, findings, report }: Turn,
  { place, pools, version }: StepOf<'nodes'>,
): Promise<void> {
  const { kube } = inside(session, place);
  const poolNamed = (name: string) => findings.cluster?.nodePools.find((pool) => pool.name === name);
  // A pool that was broken before this wait began has been warned of, and its nodes would never come.
  const names = (findings.expectations ?? [])
    .map(({ pool }) => pool)
    .filter((name) => pools?.includes(name) ?? poolNamed(name)?.status !== 'ERROR');
  const awaited = (): Expectation[] =>
    findings.expectations?.filter(({ pool }) => names.includes(pool)) ?? [];
  const lagging = (): (Expectation & { lacks: string })[] =>
    awaited().flatMap((expectation) => {
      const lacks = shortfall({ ...expectation, version }, findings.nodes ?? []);
      return lacks ? { ...expectation, lacks } : [];
    });
  let readAt = Date.now();

  const pending = async (signal: AbortSignal): Promise<string | undefined> => {
    if (lagging().some(({ follows }) => Date.now() - readAt > REREAD_MS[follows])) {
      const observed = await observeAt({ ...session, signal }, place);
      assertStays(observed.cluster);
      findings.cluster = observed.cluster;
      findings.expectations = following(findings.expectations ?? [], observed);
      readAt = Date.now();
    }
    try {
      findings.nodes = await listNodes(kube, signal, { once: true });
    } catch (error) {
      if (!(error instanceof KubeError) || !['unreachable', 'transient'].includes(error.kind)) throw error;
      return `the Kubernetes API does not answer: ${error.reason}`;
    }
    const reasons = lagging().map(({ pool: name, lacks }) => {
      const pool = poolNamed(name);
      if (pool?.status === 'ERROR') throw poolBroken(pool);
      const trouble = pool && troubleOf(pool);
      return trouble ? `${lacks} (${trouble})` : lacks;
    });
    return reasons.join('; ') || undefined;
  };

  const size = totalOf(awaited().map(({ total }) => total ?? 0)) ?? 0;
  const patience = { what: `the nodes of ${place.name}`, timeoutMs: deadlineMs(session, 30 + size / 5) };
  await report((progress) =>
    waitingOn(session.emit, 'nodes', () =>
      poll({ ...patience, maxIntervalMs: 2000, signal: session.signal, progress }, pending),
    ),
  );
}

function following(expectations: Expectation[], observed: Observed): Expectation[] {
  const live = findingsOf(observed).expectations;
  return expectations.flatMap((expectation) => {
    // A count of Nodes would lower a fixed pool's target to whatever has registered so far.
    if (expectation.follows === 'pinned' || (expectation.follows === 'fixed' && observed.counted))
      return expectation;
    // The autoscaler deletes the pools that it provisioned.
    return live.find(({ pool }) => pool === expectation.pool) ?? [];
  });
}
