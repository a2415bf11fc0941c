// What a stock stores, spelt out. These texts never change.
import { expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/load.js';
import { readClaim } from '../../src/kube/stock-claim.js';
import { madeBy } from '../../src/model/labels.js';
import { matchName } from '../../src/model/names.js';
import { standingOf, stockOf } from '../../src/model/stock.js';
import { specOf } from '../../src/observe/stock.js';
import { planHandover } from '../../src/plan/taking.js';

const NOW = 1799110000_000;
const WAITING = {
  'gketest-format': '1',
  'gketest-expires': '1799172000',
  'gketest-owner': 'ci',
  'gketest-run': '3f2a9c0d1e4b5a67',
  'gketest-stock': 'e2e',
  'gketest-spec': '014a1be44299f69c06a6',
};
const TAKEN = {
  ...WAITING,
  'gketest-expires': '1799124400',
  'gketest-owner': 'ada',
  'gketest-job': '0b1c2d3e4f5a6978',
  'gketest-alias': 'pr-7',
};
const place = { name: 'e2e-a1b2c3', location: 'us-east1-b' };
const clusterWith = (resourceLabels) => ({ ...place, status: 'RUNNING', nodePools: [], resourceLabels });

test('a config has the digest that it had, so a new gketest takes the clusters of an earlier one', async () => {
  const input = { version: '1.33', pools: { db: { nodes: 3, spot: true } }, stock: { name: 'e2e' } };
  expect(await specOf({ site: { env: {} } }, await resolveConfig(input, { env: {} }))).toBe(
    WAITING['gketest-spec'],
  );
});

test('a taken cluster is found by its alias and its job', () => {
  const cluster = clusterWith(TAKEN);
  expect(stockOf(cluster)).toBe('e2e');
  expect(matchName([cluster], { name: 'pr-7' }).clusters).toEqual([cluster]);
  expect([TAKEN['gketest-job'], TAKEN['gketest-run']].map((id) => madeBy(cluster, id))).toEqual([
    true,
    false,
  ]);
});

// A release without stocks goes by these three alone: it deletes at the expiry, and tells disks by the run.
test("taking keeps the format and the run, and moves the expiry to the end of the job's ttl", () => {
  const cluster = clusterWith(WAITING);
  const claim = { holder: 'taking:0b1c2d3e4f5a6978', alias: 'pr-7' };
  const taking = { config: { ttl: '4h' }, cluster, claim, job: '0b1c2d3e4f5a6978', owner: 'ada' };
  const [write] = planHandover({ ...place, project: 'proj', track: 'ga', now: NOW }, taking, cluster).steps;
  const pairs = Object.entries(TAKEN).map((pair) => pair.join('='));
  expect(write.command).toContain(`--update-labels=${pairs.join(',')}`);
});

test.each([
  ['ready', { holder: 'free', nodes: 'default-pool=1' }],
  [
    'taken',
    {
      holder: 'taking:0b1c2d3e4f5a6978',
      ticket: '6f1c2b9e-3d4a-4c5b-8e7f-0a1b2c3d4e5f',
      since: '2027-01-05T00:46:00.000Z',
      alias: 'pr-7',
      resumable: 'true',
    },
  ],
  ['taken', { holder: 'serving:0b1c2d3e4f5a6978', since: '2027-01-01T00:00:00.000Z' }],
  ['unfit', { holder: 'retiring' }],
])('a cluster is %s with the claim %j', async (state, data) => {
  const stored = { '/api/v1/namespaces/gketest-system/configmaps/claim': { data } };
  const claim = await readClaim({ get: async (path) => stored[path] });
  const nodes = [{ pool: 'default-pool', ready: true, schedulable: true }];
  expect(standingOf({ cluster: clusterWith(WAITING), claim, nodes }, NOW).state).toBe(state);
});
