import { hasEnded, isNodeBound, type Node, type Pod } from '../api/objects.js';
import type { Machine, NodeTemplate } from '../contract.js';
import { demand, fits, type Room, selects, type Tenant } from './fit.js';
import { allocatable, nodeLabels } from './node-object.js';
import { IDLE_LABEL, SYSTEM_PODS } from './system-pods.js';
import { isStateTaint } from './taints.js';

interface ClusterState {
  machines: Machine[];
  nodes: Map<string, Node>;
  pods: Pod[];
}

function isUnschedulable(pod: Pod): boolean {
  const refused = pod.status.conditions?.some(({ reason }) => reason === 'Unschedulable') ?? false;
  return refused && !pod.spec.nodeName && !pod.metadata.deletionTimestamp && !isNodeBound(pod);
}

/**
 * Packs the pods that cannot be scheduled, largest first, and counts the nodes that it has to open.
 * Room on existing machines is used first, so that nodes which are still booting are not asked for twice.
 */
export function nodesWanted(template: NodeTemplate, { machines, nodes, pods }: ClusterState): number {
  const waiting = pods.filter((pod) => isUnschedulable(pod) && !pod.metadata.labels?.[IDLE_LABEL]);
  if (waiting.length === 0) return 0;
  waiting.sort((a, b) => demand(b, 'cpu') - demand(a, 'cpu') || demand(b, 'memory') - demand(a, 'memory'));

  const podsOn = (name?: string): Pod[] => pods.filter((pod) => pod.spec.nodeName === name && !hasEnded(pod));
  const sibling = machines.find(({ labels }) => selects(labels, template.labels));
  const daemons = sibling ? podsOn(sibling.name).filter(isNodeBound) : [];
  const system: Tenant[] = SYSTEM_PODS.map((spec) => ({ metadata: {}, spec }));
  const roomFor = (shape: NodeTemplate, name: string, tenants: Pod[], node?: Node): Room => ({
    labels: node?.metadata.labels ?? nodeLabels(shape, name),
    taints: node ? (node.spec.taints ?? []).filter((taint) => !isStateTaint(taint)) : shape.taints,
    allocatable: allocatable(shape),
    // A new node's system pods may not exist yet.
    tenants:
      tenants.filter(isNodeBound).length < system.length
        ? [...system, ...tenants.filter((pod) => !isNodeBound(pod))]
        : [...tenants],
  });

  const rooms = machines
    .filter(({ name }) => !nodes.get(name)?.spec.unschedulable)
    .map((machine) => roomFor(machine, machine.name, podsOn(machine.name), nodes.get(machine.name)));
  const existing = rooms.length;
  for (const pod of waiting) {
    const fresh = roomFor(template, '', daemons);
    const room = [...rooms, fresh].find((candidate) => fits(pod, candidate));
    room?.tenants.push(pod);
    if (room === fresh) rooms.push(fresh);
  }
  return rooms.length - existing;
}
