import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { configArguments, gketestJson, liveCluster, writesDuring } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

let sandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

const deployArguments = (config) => [
  'deploy',
  ...configArguments(sandbox, { location: 'us-east1-b', waitFor: 'none', ...config }),
];
const deploy = (config, exitCode = 0) => gketestJson(sandbox, deployArguments(config), exitCode);
const operationsOn = async (name) => (await sandbox.operations()).filter(({ cluster }) => cluster === name);
const at = ['--location', 'us-east1-b'];

test('a patch that is no longer on offer is refused before any change, with the nearest', async () => {
  const writes = await writesDuring(sandbox, async () => {
    const { error } = await deploy({ name: 'gone', version: '1.33.1-gke.1', channel: 'regular' }, 2);
    expect(error.message).toMatch(/regular channel.*1\.33\.5-gke\.1200/);
  });
  expect(writes).toEqual([]);
});

test('every setting reaches GKE, metadata byte for byte, and no channel turns upgrades and repairs off', async () => {
  const metadata = {
    args: 'a,b=c',
    note: 'two\nlines',
    odd: '^|^ é 😀\r\n\u2028\t"\\ ',
    number: '007',
    empty: '',
  };
  const db = {
    nodes: 2,
    machineType: 'n2-standard-8',
    imageType: 'ubuntu_containerd',
    diskType: 'pd-ssd',
    diskSizeGb: 50,
    localSsds: 2,
    spot: true,
    taints: ['role=db:NoSchedule', 'bare:NoExecute'],
    labels: { role: 'db' },
  };
  const gpu = {
    machineType: 'g2-standard-4',
    accelerator: { type: 'nvidia-l4', count: 1 },
    autoscaling: { totalMin: 2, totalMax: 4 },
    systemConfig: {
      kubeletConfig: { cpuManagerPolicy: 'static', imageMaximumGcAge: '1h' },
      linuxConfig: { sysctl: { 'net.core.somaxconn': 4096 } },
    },
  };
  const config = {
    name: 'shaped',
    channel: 'none',
    network: 'ci',
    subnetwork: 'ci-east',
    ipRanges: { nodes: '/26', pods: '/20', services: '/24' },
    labels: { team: 'storage' },
    gcloudFlags: ['--logging=SYSTEM'],
    metadata,
    pools: { db, gpu },
  };
  const { podCidr } = await deploy(config);

  const cluster = await liveCluster(sandbox, 'shaped');
  expect(podCidr).toMatch(/\/20$/);
  expect(cluster).toMatchObject({
    network: 'ci',
    subnetwork: 'ci-east',
    ipAllocationPolicy: { createSubnetwork: true },
  });
  const create = (await sandbox.requests()).find(
    ({ kind, body }) => kind === 'createCluster' && body.cluster.name === 'shaped',
  );
  expect(create.body.cluster.resourceLabels).toMatchObject({
    team: 'storage',
    'gketest-format': '1',
    'gketest-owner': 'tester',
    'gketest-expires': expect.stringMatching(/^\d{10}$/),
    'gketest-run': expect.stringMatching(/^\w{16}$/),
  });
  for (const pool of cluster.nodePools) {
    expect(pool.config.metadata).toMatchObject(metadata);
    expect([pool.management?.autoUpgrade, pool.management?.autoRepair].filter(Boolean)).toEqual([]);
  }
  const pools = Object.fromEntries(cluster.nodePools.map((pool) => [pool.name, pool]));
  expect(pools.db.config).toMatchObject({
    machineType: 'n2-standard-8',
    imageType: 'UBUNTU_CONTAINERD',
    diskType: 'pd-ssd',
    diskSizeGb: 50,
    localNvmeSsdBlockConfig: { localSsdCount: 2 },
    spot: true,
    labels: { role: 'db' },
    taints: [
      { key: 'bare', effect: 'NO_EXECUTE' },
      { key: 'role', value: 'db' },
    ],
  });
  expect(pools.gpu).toMatchObject({
    initialNodeCount: 2,
    autoscaling: { totalMaxNodeCount: 4 },
    config: {
      accelerators: [{ gpuDriverInstallationConfig: { gpuDriverVersion: 'DEFAULT' } }],
      linuxNodeConfig: { sysctls: { 'net.core.somaxconn': '4096' } },
    },
  });
  expect(await writesDuring(sandbox, () => deploy(config))).toEqual([]);
});

test('eight pools are all made though GKE allows five operations, and a channel leaves upgrades on', async () => {
  await sandbox.configure({ operationSeconds: { createPool: 4 } });
  await sandbox.fault({ kind: 'operation-cap', pool: 'p2', times: 1 });
  const pools = Object.fromEntries(Array.from({ length: 8 }, (_, index) => [`p${index}`, {}]));
  await deploy({ name: 'eight', channel: 'regular', pools });
  await sandbox.configure({ operationSeconds: 0.02 });
  const { nodePools } = await liveCluster(sandbox, 'eight');
  expect(nodePools.map(({ status, management }) => ({ status, ...management }))).toEqual(
    Array(9).fill({ status: 'RUNNING', autoUpgrade: true, autoRepair: true }),
  );
});

test('an operation that GKE starts between two of ours is waited for', async () => {
  await sandbox.fault({ kind: 'own-operation', request: 'createPool', seconds: 3 });
  await deploy({ name: 'between', pools: { db: {} } });
  const [, own, create] = await operationsOn('between');
  expect(create.operationType).toBe('CREATE_NODE_POOL');
  expect(create.startedAt).toBeGreaterThanOrEqual(own.endedAt);
});

test('a pool whose reply is lost is made once', async () => {
  await sandbox.fault({ kind: 'lost-reply', request: 'createPool' });
  const writes = await writesDuring(sandbox, () => deploy({ name: 'between', pools: { db: {}, web: {} } }));
  expect(writes.map(({ kind }) => kind)).toEqual(['createPool']);
});

test('a failed poll is not a failed operation', async () => {
  await sandbox.fault({ kind: 'slow-operation', request: 'resize', seconds: 4 });
  await sandbox.fault({ kind: 'unavailable', request: 'getOperation', times: 'always' });
  const { pools } = await gketestJson(sandbox, ['resize', 'between', ...at, '--pool', 'db', '--nodes', '2']);
  expect(pools.find(({ name }) => name === 'db').totalNodes).toBe(2);
});

test('a pool that fails on a cluster that was found is removed, and the cluster is not', async () => {
  await sandbox.fault({ kind: 'stockout', pool: 'big', seconds: 0.1 });
  await deploy({ name: 'between', pools: { big: {} } }, 11);
  expect((await liveCluster(sandbox, 'between')).nodePools.map(({ name }) => name)).toEqual([
    'default-pool',
    'db',
    'web',
  ]);
});

test('a broken pool that the config does not list is named, and left', async () => {
  await sandbox.fault({ kind: 'stockout', pool: 'big', seconds: 0.1 });
  const cluster = await sandbox.seedCluster('limping', { labels: { 'gketest-format': '1' } });
  await sandbox.operate('POST', `${cluster}/nodePools`, { nodePool: { name: 'big', initialNodeCount: 1 } });
  const { stderr, pools } = await deploy({ name: 'limping' });
  expect(stderr).toMatch(/Pool big is broken, and is not waited for: .*GCE_STOCKOUT/);
  expect(pools[1]).toMatchObject({ name: 'big', status: 'ERROR' });
});

test('a pool that was deleted to be replaced comes back, though another pool fails meanwhile', async () => {
  await sandbox.fault({ kind: 'slow-operation', request: 'deletePool', pool: 'db', seconds: 6 });
  await sandbox.fault({ kind: 'unknown-error', request: 'createPool', pool: 'web' });
  const taints = ['role=db:NoSchedule'];
  await sandbox.operate('PUT', '/v1/projects/sandbox/locations/us-east1-b/clusters/between/nodePools/db', {
    taints: { taints: [{ key: 'role', value: 'db', effect: 'NO_SCHEDULE' }] },
  });
  const config = { name: 'between', pools: { db: { spot: true, taints }, web: { spot: true } } };
  const { stderr } = await gketestJson(sandbox, [...deployArguments(config), '--replace'], 1);
  expect(stderr.match(/The replacement of pool .*/g)).toEqual([
    expect.stringContaining('--set pools.web.nodes=1'),
  ]);
  const db = (await liveCluster(sandbox, 'between')).nodePools.find(({ name }) => name === 'db');
  expect(db).toMatchObject({ status: 'RUNNING', initialNodeCount: 2, config: { spot: true } });
});

test("an unknown error shows gcloud's text and the command", async () => {
  await sandbox.fault({ kind: 'unknown-error', request: 'resize' });
  const { error } = await gketestJson(
    sandbox,
    ['resize', 'between', ...at, '--pool', 'db', '--nodes', '3'],
    1,
  );
  expect(error.message).toMatch(
    /gcloud container clusters resize between .*--num-nodes=3[\s\S]*nobody has seen before/,
  );
});

test('an interrupted deploy keeps the cluster, and the command that it prints finishes the job', async () => {
  await sandbox.fault({ kind: 'slow-operation', request: 'createCluster', seconds: 6 });
  const running = sandbox.gketest([...deployArguments({ name: 'resumed', pools: { db: {} } }), '--json']);
  await eventually(() => liveCluster(sandbox, 'resumed'));
  running.kill('SIGINT');
  const { exitCode, stdout } = await running;
  const { hint } = JSON.parse(stdout).error;
  expect(exitCode).toBe(130);
  expect(hint).toContain('gketest --sandbox destroy resumed');
  await gketestJson(sandbox, /Resume: +gketest (.*)/.exec(hint)[1].split(' '));
  expect((await operationsOn('resumed')).map(({ operationType }) => operationType)).toEqual([
    'CREATE_CLUSTER',
    'CREATE_NODE_POOL',
  ]);
});

test('destroy waits out a running operation', async () => {
  await sandbox.fault({ kind: 'slow-operation', request: 'resize', seconds: 5 });
  await sandbox.api(
    'POST',
    '/v1/projects/sandbox/locations/us-east1-b/clusters/resumed/nodePools/db:setSize',
    { nodeCount: 2 },
  );
  expect(await gketestJson(sandbox, ['destroy', 'resumed'])).toMatchObject({ status: 'deleted' });
  expect(await liveCluster(sandbox, 'resumed')).toBeUndefined();
});

test('upgrade --to goes one minor at a time, and a half-done upgrade is finished rather than carried further', async () => {
  await deploy({ name: 'old', version: '1.31', channel: 'none' });
  await gketestJson(sandbox, ['upgrade', 'old', ...at, '--control-plane-only']);
  const caughtUp = await gketestJson(sandbox, ['upgrade', 'old', ...at]);
  expect([caughtUp.version, caughtUp.pools[0].version]).toEqual(['1.32.10-gke.1300', '1.32.10-gke.1300']);
  const writes = await writesDuring(sandbox, () =>
    gketestJson(sandbox, ['upgrade', 'old', ...at, '--to', '1.34']),
  );
  expect(
    writes.map(({ body: { update } }) =>
      update.desiredMasterVersion
        ? `control plane ${update.desiredMasterVersion}`
        : `pool ${update.desiredNodeVersion}`,
    ),
  ).toEqual([
    'control plane 1.33.6-gke.1400',
    'pool 1.33.6-gke.1400',
    'control plane 1.34.3-gke.1500',
    'pool 1.34.3-gke.1500',
  ]);
});

test("a stranger's cluster is refused, and a name in two locations lists both", async () => {
  await sandbox.seedCluster('theirs');
  const writes = await writesDuring(sandbox, async () => {
    const refusals = await Promise.all([
      deploy({ name: 'theirs', pools: { db: {} } }, 14),
      gketestJson(sandbox, ['destroy', 'theirs'], 14),
      gketestJson(sandbox, ['resize', 'theirs', '--pool', 'default-pool', '--nodes', '0'], 14),
    ]);
    for (const { error } of refusals) expect(error.hint).toContain('--force');
    const elsewhere = await gketestJson(sandbox, ['destroy', 'theirs', '--location', 'us-east1-c'], 13);
    expect(elsewhere.error.message).toContain('there is one in us-east1-b');
  });
  expect(writes).toEqual([]);
  await sandbox.seedCluster('theirs', { location: 'us-east1-c' });
  expect((await gketestJson(sandbox, ['destroy', 'theirs', '--force'], 2)).error.message).toContain(
    'us-east1-b and us-east1-c',
  );
});

test('a name from a CI matrix is made valid, and every command accepts the original', async () => {
  const original = 'PR_1234_Ubuntu-22.04_Kubernetes-1.33_Feature_Storage_Upgrade';
  const { name } = await gketestJson(sandbox, ['deploy', original, ...at, '--set', 'waitFor=none']);
  expect(name).toMatch(/^pr-1234-[-a-z0-9]{1,32}$/);
  expect(await gketestJson(sandbox, ['destroy', original, ...at])).toMatchObject({ name, status: 'deleted' });
});
