// The scheduler's main rules, for asking whether a pod would fit a node that may not exist yet.
import type { Container, Labels, PodSpec, Requirement } from '../api/objects.js';
import type { Taint } from '../contract.js';
import { HOSTNAME } from './node-object.js';

export interface Tenant {
  metadata: { namespace?: string; labels?: Labels };
  spec: PodSpec;
}

export interface Room {
  labels: Labels;
  taints: Taint[];
  allocatable: Labels;
  tenants: Tenant[];
}

const UNITS: Record<string, number> = {
  ...{ n: 1e-9, u: 1e-6, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18 },
  ...{ Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50, Ei: 2 ** 60 },
};

export function parseQuantity(text = '0'): number {
  return Number.parseFloat(text) * (UNITS[/[a-z]*$/i.exec(text)?.[0] ?? ''] ?? 1);
}

/** Init containers run one at a time, before the rest; sidecars stay. */
export function demand({ spec }: Tenant, resource: string): number {
  const of = (container: Container): number => parseQuantity(container.resources?.requests?.[resource]);
  const inits = spec.initContainers ?? [];
  const lasting = [...spec.containers, ...inits.filter(({ restartPolicy }) => restartPolicy === 'Always')];
  return Math.max(
    lasting.reduce((sum, container) => sum + of(container), 0),
    ...inits.map(of),
  );
}

function meets(labels: Labels, { key, operator, values = [] }: Requirement): boolean {
  const value = labels[key];
  if (value === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  if (operator === 'In' || operator === 'NotIn') return values.includes(value) === (operator === 'In');
  if (operator === 'Gt') return Number(value) > Number(values[0]);
  if (operator === 'Lt') return Number(value) < Number(values[0]);
  return operator === 'Exists';
}

export function selects(labels: Labels, exact: Labels = {}, requirements: Requirement[] = []): boolean {
  return (
    Object.entries(exact).every(([key, value]) => labels[key] === value) &&
    requirements.every((requirement) => meets(labels, requirement))
  );
}

function wantsNode({ spec }: Tenant, { labels }: Room): boolean {
  const terms =
    spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const affine = terms?.some((term) => term.matchExpressions && selects(labels, {}, term.matchExpressions));
  return selects(labels, spec.nodeSelector) && affine !== false;
}

function tolerates({ spec }: Tenant, taint: Taint): boolean {
  const matching = spec.tolerations?.some(
    ({ key, operator, value = '', effect = taint.effect }) =>
      effect === taint.effect &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );
  return taint.effect === 'PreferNoSchedule' || matching === true;
}

function hostPorts({ spec }: Tenant): number[] {
  return spec.containers.flatMap(({ ports = [] }) => ports.flatMap(({ hostPort }) => hostPort ?? []));
}

function shuns(pod: Tenant, other: Tenant): boolean {
  const terms = pod.spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  const repelled = terms.some(
    ({ topologyKey, labelSelector }) =>
      topologyKey === HOSTNAME &&
      labelSelector &&
      pod.metadata.namespace === other.metadata.namespace &&
      selects(other.metadata.labels ?? {}, labelSelector.matchLabels, labelSelector.matchExpressions),
  );
  return repelled || hostPorts(pod).some((port) => hostPorts(other).includes(port));
}

function hasSpace(pod: Tenant, { allocatable, tenants }: Room): boolean {
  const containers = [...pod.spec.containers, ...(pod.spec.initContainers ?? [])];
  const wanted = containers.flatMap(({ resources }) => Object.keys(resources?.requests ?? {}));
  const total = (resource: string): number =>
    [pod, ...tenants].reduce((sum, tenant) => sum + demand(tenant, resource), 0);
  return (
    tenants.length < parseQuantity(allocatable.pods) &&
    // The margin absorbs rounding in sums of thousandths.
    wanted.every((resource) => total(resource) <= parseQuantity(allocatable[resource]) + 1e-9)
  );
}

export function fits(pod: Tenant, room: Room): boolean {
  return (
    wantsNode(pod, room) &&
    room.taints.every((taint) => tolerates(pod, taint)) &&
    hasSpace(pod, room) &&
    !room.tenants.some((other) => shuns(pod, other) || shuns(other, pod))
  );
}
