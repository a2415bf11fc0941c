import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/load.js';
import { matchName } from '../../src/model/names.js';
import { standingOf } from '../../src/model/stock.js';
import { specOf } from '../../src/observe/stock.js';
import { planRefill, stockingConfig } from '../../src/plan/stock.js';
import { inTakingOrder } from '../../src/plan/taking.js';

const NOW = Date.parse('2027-01-05T12:00:00Z');
const ago = (minutes) => new Date(NOW - minutes * 60_000).toISOString();
const FREE = { holder: 'free', nodes: 'db=1' };
const NODE = { pool: 'db', ready: true, schedulable: true };
const seeded = { seed: 1, numRuns: 300 };

function clusterOf({ name = 'e2e-a', status = 'RUNNING', age = 20, left = 600, ...labels } = {}) {
  const expires = String(NOW / 1000 + left * 60);
  const resourceLabels = {
    'gketest-format': '1',
    'gketest-expires': expires,
    'gketest-spec': 'now',
    ...labels,
  };
  const nodePools = [{ name: 'db', status: 'RUNNING' }];
  return { name, location: 'us-east1-b', status, createTime: ago(age), resourceLabels, nodePools };
}

test.each([
  ['ready', {}, { claim: FREE }],
  ['building', { status: 'PROVISIONING' }, {}],
  ['building', { age: 59 }, {}],
  ['building', { status: 'RECONCILING' }, { silence: 'refused' }],
  ['unreachable', {}, { silence: 'refused' }],
  ['deleting', { status: 'STOPPING', 'gketest-job': 'a' }, {}],
  ['taken', { 'gketest-job': 'a', status: 'ERROR', age: 9000 }, { claim: FREE }],
  ['taken', {}, { claim: { holder: 'taking:a', since: ago(9) } }],
  ['taken', {}, { claim: { holder: 'serving:a', since: ago(900) } }],
  ['taken', {}, { claim: { holder: "a later release's word" } }],
  ['unfit', {}, { claim: { holder: 'taking:a', since: ago(11) } }],
  ['unfit', {}, { claim: { holder: 'retiring' } }],
  ['unfit', { age: 61 }, {}],
  ['unfit', { status: 'ERROR' }, {}],
  ['unfit', { status: 'DEGRADED' }, { claim: FREE }],
  ['unfit', { age: 361 }, { claim: FREE }],
  ['unfit', { left: 9 }, { claim: FREE }],
  ['unfit', {}, { claim: FREE, nodes: [] }],
  ['unfit', {}, { claim: FREE, nodes: [NODE, NODE] }],
  ['unfit', {}, { claim: { holder: 'free', nodes: '' }, nodes: [NODE, { ...NODE, ready: false }] }],
  ['unfit', {}, { claim: { holder: 'free', nodes: 'db=1,gone=1' } }],
])('%s: a cluster %j with %j', (state, cluster, inside) => {
  expect(standingOf({ cluster: clusterOf(cluster), nodes: [NODE], ...inside }, NOW, '6h').state).toBe(state);
});

test('a refill reaches the size, keeps only what a job may get, and never retires what a job holds', () => {
  const entry = fc.record({
    state: fc.constantFrom('ready', 'building', 'taken', 'unfit', 'unreachable', 'deleting'),
    spec: fc.constantFrom('now', 'earlier'),
  });
  const property = fc.property(fc.array(entry), fc.nat(5), (entries, size) => {
    const standings = entries.map(({ state, spec }) => ({
      state,
      spec,
      cluster: clusterOf({ 'gketest-spec': spec }),
    }));
    const { toBuild, toRetire } = planRefill(standings, { stock: { size } }, 'now');
    const retired = toRetire.map(({ standing }) => standing);
    const left = standings.filter((each) => !retired.includes(each));
    const count = (state) => left.filter((each) => each.state === state && each.spec === 'now').length;
    expect(retired.filter(({ state }) => state === 'taken')).toEqual([]);
    expect(
      left.filter(({ state, spec }) => state === 'unfit' || (state === 'ready' && spec !== 'now')),
    ).toEqual([]);
    expect(count('ready')).toBeLessThanOrEqual(size);
    expect(count('ready') + count('building') + toBuild).toBe(
      Math.max(size, count('ready') + count('building')),
    );
    if (size === 0) expect(left.filter(({ state }) => !['taken', 'deleting'].includes(state))).toEqual([]);
  });
  fc.assert(property, seeded);
});

test('calls with one name agree on the order, whatever each has listed, and older clusters come first', () => {
  const all = [10, 20, 30, 40, 50, 200].map((age) => clusterOf({ name: `e2e-${age}`, age }));
  const property = fc.property(fc.shuffledSubarray(all), fc.string(), (listed, key) => {
    const order = inTakingOrder(all, key);
    expect(order[0].name).toBe('e2e-200');
    expect(inTakingOrder(listed, key)).toEqual(order.filter((cluster) => listed.includes(cluster)));
  });
  fc.assert(property, seeded);
});

test.each([
  [undefined, '18h10m'],
  ['never', '18h10m'],
  ['90m', '7h40m'],
])('with ttl %s, a cluster is built to last %s', (ttl, expected) => {
  expect(stockingConfig({ ttl, stock: { name: 'e2e', maxAge: '6h' } }, 'now').ttl).toBe(expected);
});

test('the digest counts what is built, and not what the job is called', async () => {
  const digest = async (more) =>
    specOf({ site: { env: {} } }, await resolveConfig({ stock: { name: 'e2e' }, ...more }, { env: {} }));
  const plain = await digest({});
  expect(await digest({ name: 'a', ttl: '1h', labels: { a: 'b' }, stock: { name: 'b', size: 9 } })).toBe(
    plain,
  );
  const changes = [
    { version: '1.33' },
    { metadata: { a: 'b' } },
    { pools: { db: {} } },
    { pools: { db: { spot: true } } },
  ];
  expect(new Set([plain, ...(await Promise.all(changes.map(digest)))]).size).toBe(5);
});

test('a cluster that is being deleted gives its name up to an alias, and its alias to anything', () => {
  const aliased = (name, status) => clusterOf({ name, status, 'gketest-alias': 'pr', 'gketest-run': name });
  const meant = (...clusters) => matchName(clusters, { name: 'pr' }).clusters.map(({ name }) => name);
  expect(meant(aliased('a', 'STOPPING'), aliased('b'))).toEqual(['b']);
  expect(meant(aliased('a', 'STOPPING'), aliased('b', 'STOPPING'))).toEqual(['a']);
  expect(meant(aliased('a', 'STOPPING'), clusterOf({ name: 'pr' }))).toEqual(['pr']);
  expect(meant(aliased('a'), clusterOf({ name: 'pr', status: 'STOPPING' }))).toEqual(['a']);
  expect(() => meant(aliased('a'), clusterOf({ name: 'pr' }))).toThrow('is both a cluster and the alias');
});
