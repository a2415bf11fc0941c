// One cluster from deploy to destroy, through the CLI. Each test goes on from the one before.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { ClusterInfo, PlanReport } from '../../src/model/reports.js';
import { withInstalledGcloud } from '../support/preloaded/gcloud.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';
import { readStepOutputs } from '../support/step-outputs.js';

withInstalledGcloud();

const CONFIG = `name: life
location: us-east1-b
version: 1.33
rateLimit: {callsPerSecond: 20, stableProbes: 2}
pools:
  default-pool: {nodes: 1}
  db: {nodes: 2, taints: ["role=db:NoSchedule"], labels: {role: db}}
  loader: {nodes: 1}
`;
const CONTEXT = 'sandbox_sandbox_us-east1-b_life';
const OTHER = { name: 'other', context: { cluster: 'other', user: 'other' } };
const TIMINGS = {
  totalSeconds: expect.any(Number),
  gkeSeconds: expect.any(Number),
  nodesSeconds: expect.any(Number),
  gketestSeconds: expect.any(Number),
};

interface Node {
  metadata: { name: string; labels: Record<string, string> };
  spec: { taints?: object[] };
  status: { nodeInfo: { kubeletVersion: string }; conditions: { type: string; status: string }[] };
}

let sandbox: TestSandbox;
let userKubeconfig: string;
let deployed: ClusterInfo;

beforeAll(async () => {
  sandbox = await startSandbox({ nodeReadySeconds: 0.5 });
  userKubeconfig = sandbox.env.KUBECONFIG as string;
  writeFileSync(join(sandbox.folder, 'gketest.yaml'), CONFIG);
  writeFileSync(userKubeconfig, JSON.stringify({ apiVersion: 'v1', kind: 'Config', contexts: [OTHER] }));
});
afterAll(() => sandbox?.stop());

async function json(line: string, env?: NodeJS.ProcessEnv) {
  const { exitCode, stdout, stderr } = await sandbox.gketest([...line.split(' '), '--json'], { env });
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Plain kubectl, with the user's own kubeconfig. */
async function kubectl(line: string): Promise<string> {
  const env = { ...sandbox.env, PATH: sandbox.cloudEnv.PATH };
  return (
    await execa('kubectl', [`--kubeconfig=${userKubeconfig}`, ...line.split(' ')], { env, extendEnv: false })
  ).stdout;
}

async function nodes(pool?: string): Promise<Node[]> {
  const selector = pool ? ` -l cloud.google.com/gke-nodepool=${pool}` : '';
  return JSON.parse(await kubectl(`get nodes -o json${selector}`)).items;
}

function readiness(found: Node[]): (string | undefined)[] {
  return found.map(({ status }) => status.conditions.find(({ type }) => type === 'Ready')?.status);
}

async function writes(): Promise<number> {
  return (await sandbox.requests()).filter(({ changes }) => changes).length;
}

test('deploy --dry-run prints the commands, and changes neither GKE nor the kubeconfig', async () => {
  const before = readFileSync(userKubeconfig, 'utf8');
  const plan: PlanReport = await json('deploy --dry-run');
  const commands = plan.steps.map(({ command }) => command.join(' '));
  expect(Object.keys(plan)).toEqual(['steps']);
  expect(commands).toContainEqual(expect.stringMatching(/^gcloud .*clusters create life/));
  expect(commands).toContainEqual(expect.stringMatching(/^gcloud .*node-pools create db/));
  expect(await writes()).toBe(0);
  expect(readFileSync(userKubeconfig, 'utf8')).toBe(before);
});

test('deploy returns when every node is Ready, and reports the cluster as JSON and as step outputs', async () => {
  const outputs = join(sandbox.folder, 'outputs');
  const { timings, ...cluster } = await json('deploy', { GITHUB_OUTPUT: outputs });
  deployed = cluster;
  expect(readiness(await nodes())).toEqual(['True', 'True', 'True', 'True']);

  const version = expect.stringMatching(/^1\.33\.\d+-gke\.\d+$/);
  const pool = { status: 'RUNNING', version, zones: ['us-east1-b'], autoscaling: null };
  expect(deployed).toMatchObject({
    name: 'life',
    project: 'sandbox',
    location: 'us-east1-b',
    status: 'RUNNING',
    version,
    owner: expect.any(String),
    expiresAt: expect.stringMatching(/^\d{4}-.*\.000Z$/),
    podCidr: expect.stringMatching(/\/\d+$/),
    context: CONTEXT,
  });
  expect(deployed.pools.toSorted((a, b) => a.name.localeCompare(b.name))).toMatchObject([
    { ...pool, name: 'db', totalNodes: 2, readyNodes: 2 },
    { ...pool, name: 'default-pool', totalNodes: 1, readyNodes: 1 },
    { ...pool, name: 'loader', totalNodes: 1, readyNodes: 1 },
  ]);
  expect(timings).toEqual(TIMINGS);
  const { name, location, kubeconfig } = deployed;
  expect(readStepOutputs(outputs)).toEqual({
    name,
    location,
    kubeconfig,
    fromStock: 'false',
    json: JSON.stringify(deployed),
  });
});

test("a pool's nodes have its taints and labels, and the account is bound to cluster-admin", async () => {
  const node = {
    metadata: { labels: { role: 'db' } },
    spec: { taints: [{ key: 'role', value: 'db', effect: 'NoSchedule' }] },
  };
  expect(await nodes('db')).toMatchObject([node, node]);
  expect(JSON.parse(await kubectl('get clusterrolebinding cluster-admin-binding -o json'))).toMatchObject({
    roleRef: { name: 'cluster-admin' },
    subjects: [{ name: sandbox.cloudEnv.CLOUDSDK_CORE_ACCOUNT }],
  });
});

test("the cluster is the current context of the user's kubeconfig, beside what was there", () => {
  expect(load(readFileSync(userKubeconfig, 'utf8'))).toMatchObject({
    'current-context': CONTEXT,
    contexts: [OTHER, { name: CONTEXT }],
  });
});

test('a second deploy sends GKE no write', async () => {
  const before = await writes();
  expect(await json('deploy')).toMatchObject(deployed);
  expect(await writes()).toBe(before);
});

test('deploy --dry-run and status -f show a changed setting', async () => {
  writeFileSync(join(sandbox.folder, 'more.yaml'), 'pools: {db: {labels: {role: cache}}}');
  const before = await writes();
  const plan = await sandbox.gketest('deploy -f gketest.yaml -f more.yaml --dry-run'.split(' '));
  expect(plan.stdout).toMatch(
    /pools\.db\.labels.*: .*db.* -> .*cache.* \(in place.*\)\n +\$ gcloud .*node-pools update db/,
  );

  const status: ClusterInfo = await json('status -f gketest.yaml -f more.yaml');
  const needs = Object.fromEntries(status.pools.map(({ name, needsUpdate }) => [name, needsUpdate]));
  expect(needs).toEqual({ 'default-pool': [], db: [expect.stringContaining('labels')], loader: [] });
  expect(await writes()).toBe(before);
});

test('status shows each pool, with progress and timings kept off stdout', async () => {
  const { stdout, stderr } = await sandbox.gketest(['status', '--verbose']);
  expect(stdout).toMatch(/^db +RUNNING +1\.33\S+ +e2-standard-2 +1 +2 +2 +off +off$/m);
  expect(stdout).not.toContain('gcloud');
  expect(stderr).toMatch(/^\d\d:\d\d:\d\d \$ gcloud .*container clusters/m);
  expect(stderr).toMatch(/Took \S+: GKE \S+, nodes \S+, gketest \S+\.$/);
});

test("list shows gketest's cluster and not a stranger's", async () => {
  await sandbox.seedCluster('stranger');
  const { name, owner, expiresAt } = deployed;
  expect(await json('list')).toEqual({
    clusters: [expect.objectContaining({ name, owner, expiresAt })],
    unreachable: [],
  });
});

test('versions lists what is on offer, newest first', async () => {
  const offered = await json('versions');
  expect(Object.keys(offered)).toEqual(['default', 'versions', 'channels']);
  expect(offered.versions).toContain(deployed.version);
  expect(offered.versions).toEqual(
    offered.versions.toSorted((a: string, b: string) => b.localeCompare(a, 'en', { numeric: true })),
  );
  expect(offered.channels.regular.versions).toContain(offered.channels.regular.default);
});

test('kubeconfig merges into the file given and prints only the private path', async () => {
  const { stdout, stderr } = await sandbox.gketest(['kubeconfig', '--kubeconfig', 'second', '--quiet']);
  expect({ stdout, stderr }).toEqual({ stdout: deployed.kubeconfig, stderr: '' });
  expect(readFileSync(join(sandbox.folder, 'second'), 'utf8')).toContain(CONTEXT);
});

test('kubectl passes input, output and exit code through, adds nothing, and does not ask GKE', async () => {
  const before = (await sandbox.requests()).length;
  const input = JSON.stringify({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'kept' },
    data: { a: 'b' },
  });
  expect(await sandbox.gketest(['kubectl', 'life', '--', 'create', '-f', '-'], { input })).toMatchObject({
    exitCode: 0,
    stdout: 'configmap/kept created',
    stderr: '',
  });
  expect(await sandbox.gketest(['kubectl', '--', 'get', 'pod', 'nope'])).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: 'Error from server (NotFound): pods "nope" not found',
  });
  expect((await sandbox.requests()).slice(before)).toEqual([]);
});

test('a signal to gketest kubectl ends kubectl, in silence', async () => {
  const watching = sandbox.gketest(['kubectl', '--', 'get', 'nodes', '--watch']);
  await new Promise((resolve) => watching.stdout.once('data', resolve));
  watching.kill('SIGTERM');
  // This resolves only once kubectl, too, has closed the pipes.
  expect(await watching).toMatchObject({ exitCode: 143, stderr: '' });
});

test('a failed check exits 1, with its problems and its error in one object', async () => {
  await kubectl('run broken --image=does-not-exist --overrides={"spec":{"nodeSelector":{"no":"such"}}}');
  const { exitCode, stdout } = await sandbox.gketest(['check', '--json']);
  await kubectl('delete pod broken');
  expect(JSON.parse(stdout)).toMatchObject({
    ok: false,
    problems: expect.arrayContaining([expect.objectContaining({ object: 'default/broken' })]),
    error: { code: 'failed' },
  });
  expect(exitCode).toBe(1);
});

test.each([
  ['status nope', 13, 'not-found'],
  ['destroy stranger', 14, 'refused'],
])('"%s" exits %i as %s, and changes nothing', async (line, exitCode, code) => {
  const before = await writes();
  const result = await sandbox.gketest([...line.split(' '), '--json']);
  expect(JSON.parse(result.stdout)).toEqual({
    error: expect.objectContaining({ code, message: expect.any(String) }),
  });
  expect(result.exitCode).toBe(exitCode);
  expect(await writes()).toBe(before);
});

test.each([
  ['resize --pool loader --nodes 3', /clusters resize life/],
  ['upgrade', /clusters upgrade life/],
  ['destroy', /clusters delete life/],
])('"%s --dry-run" prints its command and changes nothing', async (line, command) => {
  const before = await writes();
  expect(await sandbox.gketest([...line.split(' '), '--dry-run'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(command),
  });
  expect(await writes()).toBe(before);
  expect(readFileSync(userKubeconfig, 'utf8')).toContain(CONTEXT);
});

test.each([3, 2, 0])('resize to %i returns with exactly that many Ready nodes', async (size) => {
  const result = await json(`resize --pool loader --nodes ${size}`);
  expect(readiness(await nodes('loader'))).toEqual(Array(size).fill('True'));
  expect(result.pools).toContainEqual(
    expect.objectContaining({ name: 'loader', totalNodes: size, readyNodes: size }),
  );
  expect(result.timings).toEqual(TIMINGS);
});

test('upgrade brings the API and every node to the next minor, and keeps the data', async () => {
  await sandbox.configure({ operationSeconds: { upgradeControlPlane: 3 } });
  const result = await json('upgrade');
  expect(result).toMatchObject({
    version: expect.stringMatching(/^1\.34\./),
    upgrade: { from: deployed.version, to: result.version },
    timings: TIMINGS,
  });
  const upgraded = await nodes();
  expect(upgraded.map(({ status }) => status.nodeInfo.kubeletVersion)).toEqual(
    Array(3).fill(`v${result.version}`),
  );
  expect(readiness(upgraded)).toEqual(['True', 'True', 'True']);
  expect(JSON.parse(await kubectl('get --raw /version')).minor).toBe('34');
  expect(await kubectl('get configmap kept -o jsonpath={.data.a}')).toBe('b');
});

test("no pool upgrade starts before the control plane's has ended", async () => {
  const controlPlane = (await sandbox.operations()).find(
    ({ operationType }) => operationType === 'UPGRADE_MASTER',
  );
  // Requests, not operations: GKE would refuse one that came too early.
  const pools = (await sandbox.requests()).filter(({ kind }) => kind === 'upgradePool');
  expect(pools).toHaveLength(3);
  for (const { at } of pools) expect(at).toBeGreaterThanOrEqual(controlPlane?.endedAt ?? Number.NaN);
});

test('destroy removes the cluster, its files and its entries, and nothing else', async () => {
  expect(await json('destroy')).toMatchObject({ name: 'life', status: 'deleted', timings: TIMINGS });
  expect((await sandbox.state()).clusters.map(({ name }) => name)).toEqual(['stranger']);
  expect(existsSync(deployed.kubeconfig)).toBe(false);
  expect(load(readFileSync(userKubeconfig, 'utf8'))).toMatchObject({ contexts: [OTHER] });
  for (const file of [userKubeconfig, join(sandbox.folder, 'second')]) {
    expect(readFileSync(file, 'utf8')).not.toContain(CONTEXT);
  }
});

test('destroying it again is no error', async () => {
  expect(await json('destroy')).toMatchObject({ name: 'life', status: 'absent' });
});
