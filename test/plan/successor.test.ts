import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readKept, recordOf } from '../../src/plan/pool/successor.js';
import { planUpdate } from '../../src/plan/update.js';
import { context, liveOf } from './live.js';

const OLD = {
  machineType: 'n2-standard-8',
  localSsds: { count: 2, mode: 'block' },
  taints: ['role=db:NoSchedule'],
  labels: { role: 'db' },
  metadata: { motd: 'hello' },
  autoscaling: { min: 1, max: 6 },
};
const config = { pools: { 'default-pool': {}, db: { spot: true } } };
const stepOf = ({ steps }, id) => steps.find((step) => step.id === id);

/** The unbroken plan, and the cluster once its delete is done. */
function stoppedHalfway(old, rest = {}) {
  const live = liveOf({ ...rest, pools: { 'default-pool': {}, db: old } }, { db: 4 });
  const unbroken = planUpdate(context, config, live, { replace: true });
  const written = stepOf(unbroken, 'update/labels').command.find((word) =>
    word.startsWith('--update-labels='),
  );
  const pairs = written.replace('--update-labels=', '').split(',');
  live.cluster.resourceLabels = Object.fromEntries(pairs.map((pair) => pair.split('=')));
  live.cluster.nodePools.pop();
  return { unbroken, live };
}

test.each([
  ['that the config does not describe', OLD, {}],
  ["whose account is not the other pools'", { serviceAccount: 'default' }, { serviceAccount: 'a@p.test' }],
])('a stopped replacement resumes to the same pool: one %s', (_, old, rest) => {
  const { unbroken, live } = stoppedHalfway(old, rest);
  const resumed = planUpdate(context, config, live, {});
  const { command, files } = stepOf(unbroken, 'create/db');
  expect(command).toContain('--num-nodes=4');
  expect(stepOf(resumed, 'create/db')).toMatchObject({ command, files });
  expect(stepOf(resumed, 'update/records').after).toEqual(['create/db']);
});

test('metadata that is secret or too large stays out of the labels, with a warning', () => {
  const noise = fc.sample(fc.string({ minLength: 9000, maxLength: 9000 }), { seed: 1, numRuns: 1 })[0];
  for (const metadata of [{ password: 'made-up' }, { noise }]) {
    const { unbroken, live } = stoppedHalfway({ ...OLD, metadata });
    expect(unbroken.warnings).toEqual([expect.stringContaining('Not all settings of pool db')]);
    expect(readKept(live.cluster, 'db')).toMatchObject({ nodes: 4, taints: OLD.taints });
    expect(readKept(live.cluster, 'db').metadata).toBeUndefined();
  }
});

test('the record of a pool that a config does not list is left for the one that does', () => {
  const { live } = stoppedHalfway(OLD);
  expect(planUpdate(context, { pools: { 'default-pool': {} } }, live, {}).steps).toEqual([]);
});

test('any record is made of valid labels, and reads back whole', () => {
  const kept = fc.record({
    nodes: fc.nat(),
    labels: fc.constant({}),
    taints: fc.array(fc.string({ unit: 'binary' })),
  });
  fc.assert(
    fc.property(fc.constantFrom('db', 'db-1', 'x'.repeat(40)), kept, (name, settings) => {
      const { labels } = recordOf(name, settings, 64);
      for (const word of Object.entries(labels).flat()) expect(word).toMatch(/^[-a-z0-9]{1,63}$/);
      expect(readKept({ resourceLabels: { ...labels, 'gketest-pool-other-0': 'x' } }, name)).toEqual(
        settings,
      );
    }),
    { seed: 5, numRuns: 100 },
  );
});

test('a record as it is stored today stays readable, and a damaged one is ignored', () => {
  const resourceLabels = { 'gketest-pool-db-0': 'jgdzwh63x7ls72kwxfzspb7hyi4wql88riayfi8' };
  expect(readKept({ resourceLabels }, 'db')).toEqual({ nodes: 4, spot: true });
  expect(readKept({ resourceLabels: { 'gketest-pool-db-0': 'by-hand' } }, 'db')).toBeUndefined();
});
