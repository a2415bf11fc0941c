import type { Config } from '../../config/types.js';
import type { Context } from '../../kube/context.js';
import { listNodes, type NodeState } from '../../kube/nodes.js';
import { fullName, listAll, type Metadata } from '../objects.js';
import { allowedPodsByPool, readRecord } from '../record.js';
import { isAllowed, isGkeDaemonSet } from './placement.js';
import { podProblem, troubledPods } from './pod-state.js';
import { listPods } from './pods.js';

export interface HealthProblem {
  kind: 'node-count' | 'node-not-ready' | 'node-version' | 'pod-not-ready' | 'pod-not-allowed';
  /** A pool, a node, or a pod as `namespace/name`. */
  object: string;
  /** A whole sentence, which names the object. */
  message: string;
}

export interface CheckResult {
  ok: boolean;
  problems: HealthProblem[];
}

interface ExpectedPool {
  name: string;
  version: string;
  totalNodes: number | null;
}

/** Lists everything that is wrong with nodes, pods and their placement. */
export async function checkCluster(
  ctx: Context,
  { pools, config }: { pools: ExpectedPool[]; config?: Config | undefined },
): Promise<CheckResult> {
  const [nodes, pods, daemonSets, record] = await Promise.all([
    listNodes(ctx.kube, ctx.signal),
    listPods(ctx),
    listAll<{ metadata: Metadata }>(ctx, '/apis/apps/v1/daemonsets'),
    readRecord(ctx),
  ]);
  const allowed = allowedPodsByPool(record, config);
  const gkeDaemonSets = new Set(
    daemonSets.filter(({ metadata }) => isGkeDaemonSet(metadata)).map(({ metadata }) => metadata.uid),
  );
  const poolOfNode = new Map(nodes.map(({ name, pool }) => [name, pool]));

  const strays = pods.flatMap((pod): HealthProblem[] => {
    const pool = poolOfNode.get(pod.spec.nodeName ?? '') ?? '';
    const rules = allowed.get(pool);
    if (!rules || pod.metadata.deletionTimestamp || isAllowed(pod, rules, gkeDaemonSets)) return [];
    const message = `Pod ${fullName(pod)} is on node ${pod.spec.nodeName}, but matches none of the allowedPods of pool ${pool}.`;
    return [{ kind: 'pod-not-allowed', object: fullName(pod), message }];
  });
  const problems: HealthProblem[] = [
    // How many nodes Autopilot has, and when they follow the control plane's version, is up to GKE.
    ...(ctx.autopilot ? nodes.flatMap(unreadyNode) : pools.flatMap((pool) => poolProblems(pool, nodes))),
    ...troubledPods(pods).map(
      (pod): HealthProblem => ({
        kind: 'pod-not-ready',
        object: fullName(pod),
        message: `Pod ${fullName(pod)} is ${podProblem(pod)?.replace(/\.$/, '')}.`,
      }),
    ),
    ...strays,
  ];
  return { ok: problems.length === 0, problems };
}

function unreadyNode({ name, ready }: NodeState): HealthProblem[] {
  return ready ? [] : [{ kind: 'node-not-ready', object: name, message: `Node ${name} is not Ready.` }];
}

function poolProblems(pool: ExpectedPool, allNodes: NodeState[]): HealthProblem[] {
  const nodes = allNodes.filter((node) => node.pool === pool.name);
  const problems: HealthProblem[] = [];
  if (pool.totalNodes !== null && nodes.length < pool.totalNodes) {
    const message = `Pool ${pool.name} has ${nodes.length} of its ${pool.totalNodes} nodes.`;
    problems.push({ kind: 'node-count', object: pool.name, message });
  }
  for (const node of nodes) {
    const { name, version } = node;
    problems.push(...unreadyNode(node));
    if (version !== pool.version) {
      const message = `Node ${name} runs ${version}, but pool ${pool.name} is on ${pool.version}.`;
      problems.push({ kind: 'node-version', object: name, message });
    }
  }
  return problems;
}
