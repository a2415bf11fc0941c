import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSandbox, type TestSandbox } from '../../support/sandbox.js';

let sandbox: TestSandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterAll(() => sandbox.stop());

/** Takes GPUs and every containerd key. */
const CAPABLE = { cluster: { initialClusterVersion: '1.35', nodeConfig: { machineType: 'n1-standard-2' } } };

async function machines(cluster: string, pool = 'default-pool') {
  return (await sandbox.state()).machines.filter((each) => each.cluster === cluster && each.pool === pool);
}

async function names(cluster: string, pool?: string): Promise<string[]> {
  return (await machines(cluster, pool)).map(({ name }) => name);
}

test('resizing a pool resets every zone, and initialNodeCount follows', async () => {
  const pool = `${await sandbox.seedCluster('zones', { location: 'us-east1' })}/nodePools/default-pool`;
  const { instanceGroupUrls } = await sandbox.api('GET', pool);
  await sandbox.api('POST', `${instanceGroupUrls[0]}/resize?size=4`);
  expect(await names('zones')).toHaveLength(6);
  await sandbox.operate('POST', `${pool}:setSize`, { nodeCount: 2 });
  expect((await machines('zones')).map(({ zone }) => zone.at(-1)).join('')).toBe('bbccdd');
  expect((await sandbox.api('GET', pool)).initialNodeCount).toBe(2);
});

test.each([
  ['machine-type', { machineType: 'n2-standard-4' }, true],
  ['disk', { diskSizeGb: '200' }, true],
  ['image', { imageType: 'ubuntu_containerd' }, true],
  ['kubelet', { kubeletConfig: { cpuManagerPolicy: 'static' } }, true],
  ['streaming', { gcfsConfig: { enabled: true } }, true],
  ['containerd', { containerdConfig: { writableCgroups: { enabled: true } } }, true],
  ['gpus', { accelerators: [{ acceleratorType: 'nvidia-tesla-t4', acceleratorCount: '1' }] }, true],
  ['labels', { labels: { labels: { role: 'db' } } }, false],
  ['taints', { taints: { taints: [{ key: 'a', effect: 'NO_SCHEDULE' }] } }, false],
  ['surge-setting', { upgradeSettings: { maxSurge: 3 } }, false],
  ['new-zone', { locations: ['us-east1-b', 'us-east1-c'] }, false],
])('a pool update recreates nodes only where GKE does: %s', async (name, update, recreates) => {
  const pool = `${await sandbox.seedCluster(name, CAPABLE)}/nodePools/default-pool`;
  const [before] = await names(name);
  const { etag, locations } = await sandbox.api('GET', pool);
  expect(await sandbox.operate('PUT', pool, update)).not.toHaveProperty('error');
  expect(await sandbox.api('GET', pool)).not.toMatchObject({ etag, locations });
  expect((await names(name)).includes(before ?? '')).toBe(!recreates);
  expect(await names(name)).toHaveLength('locations' in update ? 2 : 1);
});

test('an upgrade adds its surge of nodes in one zone before it removes any', async () => {
  const upgradeSettings = { maxSurge: 2 };
  const path = await sandbox.seedCluster('surge', {
    location: 'us-east1',
    cluster: { nodePools: [{ name: 'default-pool', initialNodeCount: 3, upgradeSettings }] },
  });
  await sandbox.operate('PUT', path, { update: { desiredMasterVersion: '1.34' } });
  await sandbox.fault({ kind: 'slow-operation', cluster: 'surge', seconds: 3600 });
  await sandbox.api('PUT', path, { update: { desiredNodeVersion: '-' } });
  const all = await machines('surge');
  expect(all).toHaveLength(11);
  const upgraded = all.filter(({ version }) => version.startsWith('1.34'));
  expect(upgraded.map(({ zone }) => zone)).toEqual(['us-east1-b', 'us-east1-b']);
});

test('pools follow a changed streaming default, unless they have set their own', async () => {
  const path = await sandbox.seedCluster('default');
  const config = { gcfsConfig: { enabled: false } };
  await sandbox.operate('POST', `${path}/nodePools`, { nodePool: { name: 'opted-out', config } });
  await sandbox.operate('PUT', path, { update: { desiredGcfsConfig: { enabled: true } } });
  await sandbox.operate('POST', `${path}/nodePools`, { nodePool: { name: 'later' } });
  const { nodePools } = await sandbox.api('GET', path);
  expect(nodePools.map((pool: { config: typeof config }) => pool.config.gcfsConfig)).toEqual([
    { enabled: true },
    {},
    { enabled: true },
  ]);
});

const CONTAINERD = { update: { desiredContainerdConfig: { writableCgroups: { enabled: true } } } };

test("a cluster's containerd change recreates nodes in separate operations, and skips pools that override it", async () => {
  const path = await sandbox.seedCluster('spread', CAPABLE);
  const config = { containerdConfig: { writableCgroups: { enabled: false } } };
  await sandbox.operate('POST', `${path}/nodePools`, {
    nodePool: { name: 'own', initialNodeCount: 1, config },
  });
  const [follower, own] = [await names('spread'), await names('spread', 'own')];
  await sandbox.operate('PUT', path, CONTAINERD);
  await expect.poll(() => names('spread'), { timeout: 60_000 }).not.toContain(follower[0]);
  expect(await names('spread', 'own')).toEqual(own);
  expect((await sandbox.operations()).at(-1)).toMatchObject({
    operationType: 'UPGRADE_NODES',
    pool: 'default-pool',
  });
});

test('a maintenance exclusion holds that back until the pool is upgraded to its own version', async () => {
  const path = await sandbox.seedCluster('held', CAPABLE);
  const exclude = (days: number) => {
    const hold = { startTime: new Date(), endTime: new Date(Date.now() + days * 86_400_000) };
    const maintenancePolicy = { window: { maintenanceExclusions: { hold } } };
    return sandbox.operate('POST', `${path}:setMaintenancePolicy`, { maintenancePolicy });
  };
  await expect(exclude(91)).rejects.toThrow('longer than 90 days');
  await exclude(1);
  const before = await names('held');
  await sandbox.operate('PUT', path, CONTAINERD);
  expect(await names('held')).toEqual(before);
  await sandbox.operate('PUT', path, { update: { desiredNodeVersion: '-' } });
  expect(await names('held')).not.toContain(before[0]);
});

test('an update that the sandbox cannot act on is refused', async () => {
  const path = await sandbox.seedCluster('unknown');
  const update = { desiredLoggingService: 'none' };
  await expect(sandbox.api('PUT', path, { update })).rejects.toThrow(
    'does not implement desiredLoggingService',
  );
  await expect(sandbox.api('POST', `${path}:startIpRotation`)).rejects.toThrow('does not implement POST');
});
