// One stock's life, in order.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { drainStock, fillStock, GkeCluster, listStocks } from '../../src/index.js';
import { readResult } from '../cli/run/support.js';
import { commandsIn, kube, living, machine } from '../stock/rig.js';
import { liveCluster, writesDuring } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

const CONFIG = `location: us-east1-b
ttl: 2h
labels: {branch: main, team: db}
addons: {greeting: {manifest: greeting.yaml}}
stock: {name: e2e, size: 3, maxAge: 1h}
`;

let sandbox;
let taken;

const write = (file, text) => writeFileSync(join(sandbox.folder, file), text);
const greet = (word) =>
  write(
    'greeting.yaml',
    `{apiVersion: v1, kind: ConfigMap, metadata: {name: greeting}, data: {word: ${word}}}`,
  );
const labelsOf = async (name) => (await liveCluster(sandbox, name)).resourceLabels;
const minutesLeft = (labels) => (labels['gketest-expires'] - Date.now() / 1000) / 60;
const descriptions = ({ steps }) => steps.map(({ description }) => description);

beforeAll(async () => {
  sandbox = await startSandbox();
  write('gketest.yaml', CONFIG);
  greet('hello');
});

afterAll(() => sandbox.stop());

test('fill builds what is missing, with an expiry from the create request on', async () => {
  const filler = machine(sandbox);
  let filled;
  const writes = await writesDuring(sandbox, async () => {
    filled = await filler.json(['stock', 'fill']);
  });
  expect(filled).toMatchObject({ name: 'e2e', size: 3, ready: 3, building: 0, deleted: [], failed: [] });
  expect(filled.built.map(({ name }) => name).sort()).toEqual(await living(sandbox));
  const requested = writes.flatMap(({ body }) => body?.cluster?.resourceLabels ?? []);
  expect(requested).toHaveLength(3);
  for (const labels of requested) {
    expect(labels).toMatchObject({ 'gketest-format': '1', 'gketest-stock': 'e2e', branch: 'main' });
    expect(minutesLeft(labels)).toBeGreaterThan(60 + 120);
    expect(minutesLeft(labels)).toBeLessThan(60 + 120 + 10.1);
  }

  expect(await writesDuring(sandbox, () => filler.json(['stock', 'fill']))).toEqual([]);
  const { steps } = await filler.json(['stock', 'fill', '--size', '4', '--dry-run']);
  expect(descriptions({ steps }).map((text) => text.split(' ', 2).join(' '))).toEqual(
    expect.arrayContaining(['Create cluster', 'Hold versions', 'Install add-on', 'Create namespace']),
  );
  expect(
    steps.filter(({ command }) => command.includes('clusters') && command.includes('create')),
  ).toHaveLength(1);
});

test('run takes a cluster with its add-ons in three gcloud calls, and destroys it', async () => {
  const before = await living(sandbox);
  const script = 'echo "$GKETEST_CLUSTER"; kubectl get configmap greeting -o "jsonpath={.data.word}"';
  const { exitCode, stdout, stderr } = await machine(sandbox).gketest(
    ['run', '--verbose', '--result', 'result.json', '--', 'sh', '-c', script],
    { GITHUB_OUTPUT: join(sandbox.folder, 'outputs') },
  );
  expect(exitCode, stderr).toBe(0);
  const { cluster, cleanup } = readResult(sandbox, 'result.json');
  expect(stdout).toBe(`${cluster.name}\nhello`);
  expect(cluster).toMatchObject({ fromStock: true, alias: null, pools: [{ totalNodes: 1, readyNodes: 1 }] });
  expect(readFileSync(join(sandbox.folder, 'outputs'), 'utf8')).toMatch(/^fromStock<<.*\ntrue$/m);
  const calls = commandsIn(stderr.split('Running sh')[0]).filter((line) => line.startsWith('gcloud'));
  expect(calls.map((line) => line.split(' ')[3])).toEqual(['list', 'update', 'list']);
  expect(cleanup).toBe('deleted');
  expect(await living(sandbox)).toEqual(before.filter((name) => name !== cluster.name));
});

test("deploy NAME does what its dry run shows, and makes the cluster the job's", async () => {
  const job = machine(sandbox);
  write('job.yaml', CONFIG.replace('branch: main, team: db', 'branch: fix'));
  const args = ['deploy', 'pr-7', '-f', 'job.yaml', '--ttl', '30h'];
  const env = { ...(await sandbox.cloudEnvAs('ada@example.com')), GKETEST_HOME: job.env.GKETEST_HOME };
  const dry = await job.gketest([...args, '--dry-run', '--json'], env);
  const real = await job.gketest([...args, '--verbose', '--json'], env);
  expect(real.exitCode, real.stderr).toBe(0);
  taken = JSON.parse(real.stdout);
  expect(taken).toMatchObject({
    name: expect.stringMatching(/^e2e-/),
    alias: 'pr-7',
    fromStock: true,
    owner: 'ada',
  });

  const gist = (line) =>
    line.replace(/ --(kubeconfig|context|cache-dir)=\S+|'|(ing:|job=|ticket":")[\w-]+|\d+/g, '');
  const changes = commandsIn(real.stderr).filter((line) => / (patch configmap|update|replace) /.test(line));
  const shown = JSON.parse(dry.stdout).steps.map(({ command }) => command.join(' '));
  expect(shown).toHaveLength(4);
  expect(changes.map(gist).sort()).toEqual(shown.map(gist).sort());

  const labels = await labelsOf(taken.name);
  expect(labels).toMatchObject({ 'gketest-stock': 'e2e', 'gketest-alias': 'pr-7', branch: 'fix' });
  expect(labels).not.toHaveProperty('team');
  expect(minutesLeft(labels)).toBeGreaterThan(29 * 60);
  const binding = '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/cluster-admin-binding';
  const { subjects } = await kube(sandbox, taken.name, 'GET', binding);
  expect(subjects.map(({ name }) => name)).toContain('ada@example.com');
});

test('another machine finds it as NAME, and takes no second one', async () => {
  const other = machine(sandbox);
  const labels = await labelsOf(taken.name);
  expect(await other.json(['deploy', 'pr-7'])).toMatchObject({ name: taken.name, fromStock: true });
  expect(await labelsOf(taken.name)).toEqual({ ...labels, branch: 'main', team: 'db' });
  const refused = await other.gketest(['run', 'pr-7', '--', 'true']);
  expect(refused.stderr).toContain('A cluster named pr-7 already exists');
  expect(refused.exitCode).toBe(14);
  expect((await other.json(['stock', 'list'])).stocks).toMatchObject([
    {
      name: 'e2e',
      ready: 1,
      building: 0,
      taken: 1,
      clusters: [{ matchesConfig: true }, { matchesConfig: true }],
    },
  ]);
});

test('--no-stock creates, and leaves a waiting cluster alone', async () => {
  const job = machine(sandbox);
  expect(descriptions(await job.json(['deploy', 'cold', '--no-stock', '--dry-run']))[0]).toMatch(
    /^Create cluster cold/,
  );
  const [waiting] = (await living(sandbox)).filter((name) => name !== taken.name);
  for (const change of [['deploy', '--no-stock'], ['upgrade']]) {
    const { error } = await job.json([...change, waiting], 14);
    expect(error.message).toContain('belongs to stock e2e');
  }
});

test('after a change to a file that the config names, jobs pass the stock by and fill retires it', async () => {
  greet('goodbye');
  const job = machine(sandbox);
  const plan = await job.json(['deploy', 'pr-8', '--dry-run']);
  expect(descriptions(plan)[0]).toMatch(/^Create cluster pr-8/);
  expect(plan.stderr).toMatch(
    /Stock e2e has no ready cluster \(.*1 made from another config.*\), so a cluster is created/,
  );
  const [{ clusters }] = (await job.json(['stock', 'list'])).stocks;
  expect(clusters.map(({ matchesConfig }) => matchesConfig)).toEqual([false, false]);
  const { deleted } = await job.json(['stock', 'fill', '--size', '0']);
  expect(deleted).toMatchObject([{ reason: 'it was made from another config' }]);
  expect(await living(sandbox)).toEqual([taken.name]);
});

test('drain spares a job, says when it cannot see everything, and destroy NAME ends the job', async () => {
  const other = machine(sandbox);
  await sandbox.configure({ missingZones: ['us-west1-a'] });
  expect(await other.json(['stock', 'drain'], 1)).toMatchObject({ deleted: [], unreachable: ['us-west1-a'] });
  await sandbox.configure({ missingZones: [] });
  expect(await other.json(['destroy', 'pr-7'])).toMatchObject({ status: 'deleted' });
  expect(await living(sandbox)).toEqual([]);
});

test('the library stocks Autopilot clusters, and finds a taken one by its runId', async () => {
  const config = { autopilot: true, location: 'us-east1', stock: { name: 'auto' } };
  const options = { env: machine(sandbox).env };
  const { built, failed } = await fillStock(config, options);
  expect(failed).toEqual([]);
  const cluster = await GkeCluster.deploy(config, { ...options, runId: 'job-1' });
  expect(cluster.info).toMatchObject({ name: built[0].name, autopilot: true, fromStock: true });
  expect((await listStocks(options)).stocks).toMatchObject([
    { taken: 1, clusters: [{ matchesConfig: null }] },
  ]);
  expect(await drainStock('auto', options)).toMatchObject({ deleted: [], failed: [] });
  await GkeCluster.destroy('any', { ...options, runId: 'job-1', wait: false });
  expect(await living(sandbox)).toEqual([]);
});
