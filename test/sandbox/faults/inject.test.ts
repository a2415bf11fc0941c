import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { FAULT_KINDS, FAULTS } from '../../../src/sandbox/faults/catalog.js';
import { startSandbox, type TestSandbox } from '../../support/sandbox.js';

let sandbox: TestSandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

const statusOf = async (path: string): Promise<string> => (await sandbox.api('GET', path)).status;
const addPool = (path: string, name: string) =>
  sandbox.operate('POST', `${path}/nodePools`, { nodePool: { name } });

test.each(FAULT_KINDS.filter((kind) => FAULTS[kind].effect === 'refuse'))(
  '%s refuses a request once, without carrying it out',
  async (kind) => {
    await sandbox.fault({ kind, request: 'createCluster' });
    await expect(sandbox.seedCluster(kind)).rejects.toThrow(
      /^[45]\d\d: (?!.*(PROJECT|LOCATION|CLUSTER_NAME))/,
    );
    expect(await statusOf(await sandbox.seedCluster(kind))).toBe('RUNNING');
  },
);

test.each([
  ['stockout', 'GCE_STOCKOUT'],
  ['late-quota', "Quota 'CPUS' exceeded"],
  ['addresses', 'IP_SPACE_EXHAUSTED'],
  ['subnet-race', "subnetworks/default' is not ready"],
  ['org-policy', 'Constraint constraints/'],
  ['unhealthy', 'All cluster resources were brought up, but'],
] as const)('%s leaves a cluster in ERROR that can only be deleted', async (kind, text) => {
  await sandbox.fault({ kind });
  const path = await sandbox.seedCluster(kind);
  const message = expect.stringContaining(text);
  expect((await sandbox.operations()).at(-1)).toMatchObject({
    status: 'DONE',
    statusMessage: message,
    error: { message },
  });
  expect(await statusOf(path)).toBe('ERROR');
  await expect(addPool(path, 'more')).rejects.toThrow('can only be deleted');
  await sandbox.operate('DELETE', path);
  await expect(statusOf(path)).rejects.toThrow(/^404: Not found: projects\//);
});

test("a stockout strikes only its zone, a regional cluster's too", async () => {
  await sandbox.fault({ kind: 'stockout', location: 'us-east1-c', times: 'always' });
  const statuses: string[] = [];
  for (const location of ['us-east1-b', 'us-east1-c', 'us-east1', 'us-west1']) {
    statuses.push(await statusOf(await sandbox.seedCluster('placed', { location })));
  }
  expect(statuses).toEqual(['RUNNING', 'ERROR', 'ERROR', 'RUNNING']);
});

test('a fault keeps to its pool, its skips and its count', async () => {
  const path = await sandbox.seedCluster('counted');
  await sandbox.fault({ kind: 'unavailable', pool: 'default-pool', request: 'read', skip: 1, times: 2 });
  await addPool(path, 'other');
  const outcomes: string[] = [];
  for (const pool of ['other', 'default-pool', 'default-pool', 'other', 'default-pool', 'default-pool']) {
    outcomes.push(await statusOf(`${path}/nodePools/${pool}`).catch(() => 'failed'));
  }
  expect(outcomes).toEqual(['RUNNING', 'RUNNING', 'failed', 'RUNNING', 'failed', 'RUNNING']);
  expect((await sandbox.state()).faults).toEqual([]);
});

test.each([
  ['lost-reply', 503],
  ['dropped-reply', 0],
] as const)('after a %s the change has been made', async (kind, status) => {
  await sandbox.fault({ kind });
  await expect(sandbox.seedCluster(kind)).rejects.toThrow();
  expect((await sandbox.requests()).at(-1)).toMatchObject({ kind: 'createCluster', status });
  await expect(sandbox.seedCluster(kind)).rejects.toThrow(/^409/);
});

test("GKE's own operation gets in just before the request that it was armed for", async () => {
  const path = await sandbox.seedCluster('repaired');
  await sandbox.fault({ kind: 'own-operation', request: 'createPool', seconds: 3600 });
  expect(await statusOf(path)).toBe('RUNNING');
  await expect(addPool(path, 'more')).rejects.toThrow('Cluster is running incompatible operation');
  expect(await statusOf(path)).toBe('RECONCILING');
});

test('a partial list names the zones whose clusters it leaves out', async () => {
  await sandbox.seedCluster('hidden', { project: 'partial', location: 'us-west1-a' });
  await sandbox.seedCluster('shown', { project: 'partial' });
  await sandbox.fault({ kind: 'partial-list', location: 'us-west1-a' });
  const list = () => sandbox.api('GET', '/v1/projects/partial/locations/-/clusters');
  expect(await list()).toMatchObject({ clusters: [{ name: 'shown' }], missingZones: ['us-west1-a'] });
  expect((await list()).clusters).toHaveLength(2);
});
