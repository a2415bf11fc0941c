import type { Api } from '../api/client.js';
import type { Mirror } from '../api/mirror.js';
import { type Node, pathOf } from '../api/objects.js';
import type { Taint } from '../contract.js';

const NOT_READY = 'node.kubernetes.io/not-ready';
const UNREACHABLE = 'node.kubernetes.io/unreachable';
const UNSCHEDULABLE = 'node.kubernetes.io/unschedulable';

/** Whether a taint only reflects the node's state. */
export function isStateTaint({ key }: Taint): boolean {
  return key === NOT_READY || key === UNREACHABLE || key === UNSCHEDULABLE;
}

function stateTaints({ spec, status }: Node): Taint[] {
  const ready = status.conditions?.find(({ type }) => type === 'Ready')?.status;
  const taint = (key: string, effect: Taint['effect'] = 'NoSchedule'): Taint => ({ key, value: '', effect });
  return [
    ...(ready === 'False' ? [taint(NOT_READY)] : []),
    ...(ready === 'Unknown' ? [taint(UNREACHABLE), taint(UNREACHABLE, 'NoExecute')] : []),
    ...(spec.unschedulable ? [taint(UNSCHEDULABLE)] : []),
  ];
}

/** Keeps taints in step with readiness and cordons, as the node lifecycle controller would. */
export function taintByState(api: Api, nodes: Mirror<Node>): void {
  const summary = (taints: Taint[]): string => taints.map(({ key, effect }) => `${key}:${effect}`).join();
  nodes.reconcile(async (node) => {
    const current = node.spec.taints ?? [];
    const wanted = stateTaints(node);
    if (summary(current.filter(isStateTaint)) === summary(wanted)) return;
    await api.patch(pathOf('nodes', node), {
      metadata: { resourceVersion: node.metadata.resourceVersion },
      spec: { taints: [...current.filter((taint) => !isStateTaint(taint)), ...wanted] },
    });
  });
}
