import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Node, Pod } from '../../../../src/sandbox/kubernetes/api/objects.js';
import type { Machine } from '../../../../src/sandbox/kubernetes/contract.js';
import { nodesWanted } from '../../../../src/sandbox/kubernetes/nodes/demand.js';
import { machine } from '../rig.js';

function pending(requests: object, spec: object = {}, metadata: object = {}): Pod {
  return {
    metadata: { name: 'pod', namespace: 'default', labels: { app: 'db' }, ...metadata },
    spec: { containers: [{ name: 'app', image: 'app:1', resources: { requests } }], ...spec },
    status: {
      phase: 'Pending',
      conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }],
    },
  } as Pod;
}

function wanted(
  pods: Pod[],
  template: Partial<Machine> = {},
  machines: Machine[] = [],
  nodes = new Map<string, Node>(),
) {
  return nodesWanted(machine('pool-0', template), { machines, nodes, pods });
}

const affinity = (operator: string, values: string[]) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: 'pool', operator, values }] }],
      },
    },
  },
});
const apart = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'db' } } };
const tainted: Partial<Machine> = { taints: [{ key: 'role', value: 'db', effect: 'NoSchedule' }] };

test.for<[string, Pod, Partial<Machine>, number]>([
  ['small', pending({ cpu: '100m' }), {}, 1],
  ['a core each', pending({ cpu: '1' }), {}, 3],
  ['larger than what the system leaves', pending({ cpu: '1900m' }), {}, 0],
  ['short of memory', pending({ memory: '2500Mi' }), {}, 2],
  ['after a GPU that the pool lacks', pending({ 'nvidia.com/gpu': '1' }), {}, 0],
  ['after a GPU', pending({ 'nvidia.com/gpu': '1' }), { gpus: 1 }, 3],
  ['selecting another pool', pending({}, { nodeSelector: { pool: 'other' } }), {}, 0],
  ['drawn to the pool', pending({}, affinity('In', ['pool'])), {}, 1],
  ['kept from the pool', pending({}, affinity('NotIn', ['pool'])), {}, 0],
  ['not tolerating the taint', pending({}, { tolerations: [{ key: 'role', value: 'web' }] }), tainted, 0],
  ['tolerating the taint', pending({}, { tolerations: [{ key: 'role', value: 'db' }] }), tainted, 1],
  [
    'shunning each other',
    pending(
      {},
      { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } } },
    ),
    {},
    3,
  ],
  ['on one host port', pending({}, { containers: [{ ports: [{ hostPort: 80 }] }] }), {}, 3],
  ['of a DaemonSet', pending({}, {}, { ownerReferences: [{ kind: 'DaemonSet' }] }), {}, 0],
])('nodes wanted for three pods: %s', ([, pod, template, expected]) => {
  expect(wanted([pod, pod, pod], template)).toBe(expected);
});

test('room on a cordoned node does not count', () => {
  const nodes = new Map([['pool-1', { metadata: {}, spec: { unschedulable: true } } as Node]]);
  expect(wanted([pending({})], {}, [machine('pool-1')], nodes)).toBe(1);
});

test('once the nodes that were wanted are booting, no more are', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 1800 }), { maxLength: 30 });
  const property = fc.property(sizes, (millicores) => {
    const pods = millicores.map((cpu) => pending({ cpu: `${cpu}m` }));
    const machines = Array.from({ length: wanted(pods) }, (_, index) => machine(`pool-${index}`));
    expect(machines.length * 1820).toBeGreaterThanOrEqual(millicores.reduce((sum, cpu) => sum + cpu, 0));
    expect(wanted(pods, {}, machines)).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
