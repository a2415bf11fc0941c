import { expect, it } from 'vitest';
import { chooseLogs, endOf } from '../../src/diagnostics/pod-logs.js';

function pods(count: number, namespace: string, ready = true) {
  return Array.from({ length: count }, (_item, index) => ({
    metadata: { namespace, name: `p${index}` },
    spec: {},
    status: {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
      containerStatuses: [{ name: 'main', ready, restartCount: 0, state: { running: {} } }],
    },
  }));
}

it('takes the pods in trouble first in a large cluster', () => {
  const { chosen, skipped } = chooseLogs([...pods(500, 'shop'), ...pods(1, 'kube-system', false)]);
  expect(chosen[0]?.file).toBe('pod-logs/kube-system/p0/main.log');
  expect([chosen.length, skipped.length]).toEqual([200, 301]);
});

it("takes only a few of GKE's healthy pods", () => {
  expect(chooseLogs([...pods(100, 'kube-system'), ...pods(3, 'shop')]).chosen).toHaveLength(23);
});

it('keeps the end of a long log', () => {
  const kept = endOf(`${'chatter\n'.repeat(500_000)}panic`);
  expect(kept.endsWith('panic')).toBe(true);
  expect(kept.length).toBeLessThan(1_001_000);
});
