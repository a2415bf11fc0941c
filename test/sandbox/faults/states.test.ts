import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startSandbox, type TestSandbox } from '../../support/sandbox.js';

let sandbox: TestSandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(async () => {
  await sandbox.clearFaults();
  await sandbox.configure({ clockOffsetSeconds: 0, newProject: false });
});
afterAll(() => sandbox.stop());

test('a token source that goes away at a request fails the next gcloud call, and no later one', async () => {
  const list = () => sandbox.gcloud(['container', 'clusters', 'list']);
  await sandbox.fault({ kind: 'token-source-away', request: 'listClusters' });
  expect((await list()).exitCode).toBe(0);
  expect((await list()).stderr).toMatch(
    /problem refreshing your current auth tokens.*temporarily unavailable/s,
  );
  expect((await list()).exitCode).toBe(0);
});

test('with no account set, the credential file alone logs in', async () => {
  const env = await sandbox.cloudEnvAs('none');
  expect(env).not.toHaveProperty('CLOUDSDK_CORE_ACCOUNT');
  const options = { env: { CLOUDSDK_CORE_ACCOUNT: undefined, ...env } };
  expect((await sandbox.gcloud(['container', 'clusters', 'list'], options)).exitCode).toBe(0);
});

test("a rival's label write makes gcloud's fingerprint stale, and stays", async () => {
  const path = await sandbox.seedCluster('raced', { labels: { a: '1' } });
  await sandbox.fault({ kind: 'stale-labels' });
  const { stderr } = await sandbox.gcloud([
    'container',
    'clusters',
    'update',
    'raced',
    '--update-labels=a=2',
  ]);
  expect(stderr).toMatch(/code=400.*fingerprint mismatch/);
  expect((await sandbox.api('GET', path)).resourceLabels).toEqual({ a: '1', 'rival-writes': '1' });
});

test('a cluster is DEGRADED and a pool RUNNING_WITH_ERROR, with reasons, while the faults are armed', async () => {
  const path = await sandbox.seedCluster('ailing');
  await sandbox.fault({ kind: 'degraded', cluster: 'ailing', message: 'No key.' });
  await sandbox.fault({ kind: 'pool-error', pool: 'default-pool', message: 'No node.' });
  expect(await sandbox.api('GET', path)).toMatchObject({
    status: 'DEGRADED',
    statusMessage: 'No key.',
    nodePools: [{ status: 'RUNNING_WITH_ERROR', conditions: [{ message: 'No node.' }] }],
  });
  await sandbox.clearFaults();
  await sandbox.fault({ kind: 'partial-pool' });
  await sandbox.operate('POST', `${path}/nodePools`, { nodePool: { name: 'part', initialNodeCount: 1 } });
  expect(await sandbox.api('GET', path)).toMatchObject({
    status: 'RUNNING',
    nodePools: [{ status: 'RUNNING' }, { status: 'RUNNING_WITH_ERROR' }],
  });
});

test("a repair targets a node, and holds up its cluster's delete", async () => {
  const path = await sandbox.seedCluster('mended');
  await sandbox.fault({ kind: 'node-repair', cluster: 'mended', seconds: 3600 });
  expect((await sandbox.operations()).at(-1)).toMatchObject({
    operationType: 'AUTO_REPAIR_NODES',
    targetLink: expect.stringMatching(/\/mended\/nodePools\/default-pool\/node\/gke-mended-[\w-]+$/),
  });
  await expect(sandbox.api('DELETE', path)).rejects.toThrow('incompatible operation');
});

test('a delete that fails leaves the cluster in ERROR, and can be sent again', async () => {
  const path = await sandbox.seedCluster('stubborn');
  await sandbox.fault({ kind: 'failed-delete' });
  expect((await sandbox.operate('DELETE', path)).error?.message).toContain('Failed to delete cluster');
  expect((await sandbox.api('GET', path)).status).toBe('ERROR');
  await sandbox.operate('DELETE', path);
  await expect(sandbox.api('GET', path)).rejects.toThrow(/^404/);
});

test("times in replies are by Google's clock, and keep what it said then", async () => {
  await sandbox.configure({ clockOffsetSeconds: 5 * 3600 });
  const path = await sandbox.seedCluster('ahead');
  await sandbox.configure({ clockOffsetSeconds: 0 });
  const { startTime, endTime } = (await sandbox.operations()).at(-1) ?? {};
  for (const time of [(await sandbox.api('GET', path)).createTime, startTime, endTime]) {
    expect(Math.round((Date.parse(time) - Date.now()) / 3_600_000)).toBe(5);
  }
});

test("a new project's 250 GB of SSD hold two default nodes in a region, and no surge node", async () => {
  await sandbox.configure({ newProject: true });
  const seed = (name: string, cluster: object, location = 'us-east1-b') =>
    sandbox.seedCluster(name, { project: 'new', location, cluster });
  const short = /^403: Insufficient regional quota.*"SSD_TOTAL_GB".* short '50.0'/;
  await expect(seed('three', { initialNodeCount: 3 })).rejects.toThrow(short);
  const path = await seed('two', { initialNodeCount: 2 });
  const pool = `${path}/nodePools/default-pool`;
  await expect(seed('third', {}, 'us-east1-c')).rejects.toThrow(short);
  await expect(sandbox.api('POST', `${pool}:setSize`, { nodeCount: 3 })).rejects.toThrow(short);
  const { statusMessage } = await sandbox.operate('PUT', pool, { imageType: 'UBUNTU_CONTAINERD' });
  expect(statusMessage).toContain("Quota 'SSD_TOTAL_GB' exceeded");
  await expect(seed('loose', { releaseChannel: { channel: 'UNSPECIFIED' } })).rejects.toThrow(
    'release channel',
  );
  await sandbox.operate('DELETE', path);
  await seed('third', {}, 'us-east1-c');
});
