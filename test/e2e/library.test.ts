import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { eventually } from '../support/eventually.js';
import { gketestJson, liveCluster, machineNames } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

const { GkeCluster, GketestError } = await import(packageFile('dist', 'index.js'));

let sandbox;
let cluster;
const events = [];
const options = (more = {}) => ({ sandbox: true, env: sandbox.env, ...more });
const messages = (type) =>
  events
    .filter((event) => event.type === type)
    .map(({ message }) => message)
    .join('\n');
const get = async (...args) => JSON.parse((await cluster.kubectl(['get', ...args, '-o', 'json'])).stdout);
const create = (...items) =>
  cluster.kubectl(['create', '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  });

beforeAll(async () => {
  sandbox = await startSandbox({ mayBindRoles: false, nodeReadySeconds: 1 });
  const config = {
    name: 'wide',
    location: 'us-east1',
    version: '1.33',
    pools: { 'default-pool': { nodes: 2 } },
  };
  cluster = await GkeCluster.deploy(config, options({ onEvent: (event) => events.push(event) }));
});
afterAll(() => sandbox.stop());

test('a regional cluster says how many nodes it makes, and waits for them all', () => {
  expect(events.find(({ type }) => type === 'step-start').description).toContain('2 × 3 zones = 6');
  expect(cluster.info.pools).toMatchObject([{ totalNodes: 6, readyNodes: 6 }]);
});

test('an account that may not create role bindings gets a warning and its cluster', async () => {
  expect(messages('warning')).toContain('may not create role bindings');
  expect((await liveCluster(sandbox, 'wide')).status).toBe('RUNNING');
});

test("the library leaves the user's kubeconfig alone", () => {
  expect(existsSync(cluster.kubeconfig)).toBe(true);
  expect(existsSync(sandbox.env.KUBECONFIG)).toBe(false);
});

test('replacing a node takes that one machine, and each zone keeps its size', async () => {
  const uids = async () =>
    new Map((await get('nodes')).items.map(({ metadata }) => [metadata.name, metadata.uid]));
  const before = await uids();
  const victim = (await sandbox.state()).machines.find(({ zone }) => zone === 'us-east1-c').name;
  const { newNode, zone } = await gketestJson(sandbox, ['node', 'replace', 'wide', victim, '--drain']);
  const after = await uids();
  expect(zone).toBe('us-east1-c');
  expect(await machineNames(sandbox, 'wide')).toEqual([...after.keys()].sort());
  expect([before.delete(victim), after.delete(newNode)]).toEqual([true, true]);
  expect(after).toEqual(before);
  expect((await cluster.instanceGroups('default-pool')).map(({ targetSize }) => targetSize)).toEqual([
    2, 2, 2,
  ]);
});

test('deleting an instance leaves its zone short, which a resize evens out', async () => {
  const [victim] = await machineNames(sandbox, 'wide');
  await cluster.deleteInstance(victim);
  expect((await cluster.status()).pools).toMatchObject([{ totalNodes: 5, readyNodes: 5 }]);
  expect((await cluster.resize('default-pool', 1)).pools).toMatchObject([{ totalNodes: 3, readyNodes: 3 }]);
  await expect(cluster.replaceNode(victim)).rejects.toMatchObject({ code: 'not-found' });
});

test('a pool added without waiting is Ready after waitUntilReady', async () => {
  await cluster.addPool(
    'loader',
    { nodes: 1, nodeLocations: ['us-east1-b'], taints: ['role=loader:NoSchedule'] },
    { wait: false },
  );
  const { pools } = await cluster.waitUntilReady();
  expect(pools[1]).toMatchObject({ name: 'loader', totalNodes: 1, readyNodes: 1 });
});

test('an upgrade names a blocking budget first, and a Deployment keeps its minimum throughout', async () => {
  const workload = (name, replicas, minAvailable) => {
    const selector = { matchLabels: { app: name } };
    const template = {
      metadata: { labels: selector.matchLabels },
      spec: { containers: [{ name, image: name }] },
    };
    return [
      {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name },
        spec: { replicas, selector, template },
      },
      {
        apiVersion: 'policy/v1',
        kind: 'PodDisruptionBudget',
        metadata: { name },
        spec: { minAvailable, selector },
      },
    ];
  };
  await create(...workload('web', 3, 2), ...workload('stuck', 1, 1));
  await eventually(async () =>
    (await get('pdb')).items.every(
      ({ status }) => status.currentHealthy === status.expectedPods && status.expectedPods > 0,
    ),
  );
  await cluster.planUpgrade();
  expect(messages('warning')).toMatch(/allow no eviction.*default\/stuck/);
  await cluster.kubectl(['delete', 'pdb', 'stuck']);
  await cluster.upgrade({ controlPlaneOnly: true });

  const watchArgs = ['get', 'deployment', 'web', '--watch', '-o', 'jsonpath={.status.readyReplicas}{"\\n"}'];
  const env = { ...sandbox.cloudEnv, KUBECONFIG: cluster.kubeconfig };
  const watch = execa('kubectl', watchArgs, { env, extendEnv: false, reject: false });
  await new Promise((resolve) => watch.stdout.once('data', resolve));
  const { upgrade } = await cluster.upgrade({ surge: 'all' });
  watch.kill();
  const readyCounts = (await watch).stdout.split('\n').map(Number);
  expect(Math.min(...readyCounts)).toBeGreaterThanOrEqual(2);
  expect(
    (await get('pods', '-l', 'app=web')).items.filter(({ status }) => status.phase === 'Running').length,
  ).toBeGreaterThanOrEqual(2);
  expect((await get('nodes')).items.map(({ status }) => status.nodeInfo.kubeletVersion)).toEqual(
    Array(4).fill(`v${upgrade.to}`),
  );
  expect(upgrade).toMatchObject({ apiUnreachableSeconds: 0, blockingBudgets: [] });
  expect(upgrade.steps.map(({ description }) => description)).toContain(
    `Upgrade pool loader to ${upgrade.to}`,
  );
});

test('errors are typed, and an abort says what still exists', async () => {
  await expect(cluster.resize('nope', 1)).rejects.toMatchObject({
    code: 'not-found',
    hint: expect.stringContaining('loader'),
  });
  await expect(cluster.resize('loader', -1)).rejects.toBeInstanceOf(GketestError);
  await sandbox.fault({ kind: 'slow-operation', request: 'resize', seconds: 5 });
  const stop = new AbortController();
  const resizing = cluster.resize('loader', 2, { signal: stop.signal });
  await eventually(async () => (await sandbox.operations()).some(({ status }) => status !== 'DONE'));
  stop.abort();
  await expect(resizing).rejects.toMatchObject({
    code: 'interrupted',
    message: expect.stringContaining('wide in us-east1 still exists'),
  });
});

test('leaving the scope destroys a cluster that the call created, never one that it found', async () => {
  await sandbox.configure({ controlPlanes: false });
  const config = { name: 'scoped', location: 'us-east1-b', waitFor: 'none' };
  const stop = new AbortController();
  const created = await GkeCluster.deploy(config, options({ signal: stop.signal }));
  await (await GkeCluster.deploy(config, options()))[Symbol.asyncDispose]();
  await (await GkeCluster.attach('scoped', options()))[Symbol.asyncDispose]();
  expect(await liveCluster(sandbox, 'scoped')).toBeDefined();
  stop.abort();
  await created[Symbol.asyncDispose]();
  expect(await liveCluster(sandbox, 'scoped')).toBeUndefined();
});

test('the Vitest example passes, and its process ends by itself with no cluster left', async () => {
  await cluster.destroy();
  await sandbox.configure({ controlPlanes: true, mayBindRoles: true });
  const vitest = packageFile('node_modules', 'vitest', 'vitest.mjs');
  const env = { ...sandbox.env, GKETEST_SANDBOX: '1', NO_COLOR: '1' };
  const { all } = await execa(process.execPath, [vitest, 'run'], {
    cwd: packageFile('docs', 'examples', 'vitest'),
    env,
    extendEnv: false,
    all: true,
  });
  expect(all).toMatch(/Tests +2 passed/);
  expect(all).not.toContain('prevents');
  expect((await sandbox.state()).clusters).toEqual([]);
});
