import { cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { eventually } from '../support/eventually.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';
import { MANIFEST, newJob } from './runner.js';

let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterAll(() => sandbox?.stop());

const WITHOUT_NODES = { set: 'waitFor=none' };
/** A job whose gcloud takes the sandbox for GKE. */
const cloudJob = (root?: string) => newJob(sandbox.folder, sandbox.cloudEnv, root);
const clustersNamed = async (name: string) =>
  (await sandbox.state()).clusters.filter((cluster) => cluster.name === name);

test('one step gives the job a cluster; when the job fails, the post step shows it and destroys it', async () => {
  const job = newJob(sandbox.folder, { ...sandbox.env, GITHUB_ACTOR: 'Octo-Cat' });
  writeFileSync(join(job.workspace, 'my cluster.yaml'), 'labels: {suite: e2e}');
  const set = 'pools.default-pool.nodes=2\r\n\nlabels.title=[WIP] $(touch x) {file: y}\n';
  const step = job.uses({ sandbox: 'true', config: 'my cluster.yaml', version: '1.34', set });

  const { exitCode, log, outputs, summary } = await step.ended;
  expect(exitCode, log).toBe(0);
  const { name = '', json = '' } = outputs;
  expect(Object.keys(outputs).sort()).toEqual(Object.keys(MANIFEST.outputs).sort());
  expect(outputs).toMatchObject({
    location: 'us-east1-b',
    kubeconfig: job.env.KUBECONFIG,
    fromStock: 'false',
  });
  expect(name).toMatch(/^octo-cat-/);
  expect(summary).toContain(`| \`${name}\` | sandbox | us-east1-b | 1.34.`);
  const { createdAt, expiresAt } = JSON.parse(json);
  expect((Date.parse(expiresAt) - Date.parse(createdAt)) / 3_600_000).toBeCloseTo(4, 0);
  const [cluster] = await clustersNamed(name);
  expect(cluster?.resourceLabels).toMatchObject({ suite: 'e2e', title: '-wip-touch-x-file-y-' });
  expect(readdirSync(job.workspace)).toEqual(['my cluster.yaml']);

  const later = await job.run('kubectl get nodes -o name; gketest kubectl -- create configmap seen');
  expect(later.stdout.match(/^node\/|seen created/gm), later.log).toHaveLength(3);

  const post = await step.post('failure');
  expect(post.exitCode, post.log).toBe(0);
  expect(existsSync(join(outputs.diagnostics ?? '', 'cluster.json'))).toBe(true);
  expect(post.stdout).toMatch(/^::group::nodes\.txt\n[^:]*Ready/m);
  expect(post.summary).toContain(`Cluster ${name} is deleted.`);
  expect(await clustersNamed(name)).toEqual([]);
});

test('a name that exists is refused, and its cluster is neither read out nor deleted', async () => {
  await sandbox.seedCluster('taken', { labels: { 'gketest-format': '1', 'gketest-run': 'another' } });
  const job = cloudJob();
  const step = job.uses({ name: 'taken' });

  expect(await step.ended).toMatchObject({ exitCode: 14, stdout: expect.stringMatching(/^::error.*taken/) });
  expect(await step.post('failure')).toMatchObject({
    exitCode: 0,
    summary: expect.stringContaining('no cluster'),
  });
  expect(await clustersNamed('taken')).toMatchObject([{ status: 'RUNNING' }]);
  expect(readdirSync(job.workspace)).toEqual([]);
});

test('keep-on-failure keeps the cluster of a failed job only, and each step of a job has its own', async () => {
  await sandbox.configure({ controlPlanes: false });
  const job = cloudJob();
  const first = job.uses({ ...WITHOUT_NODES, name: 'kept', 'keep-on-failure': 'true' });
  expect((await first.ended).exitCode).toBe(0);
  const second = job.uses({ ...WITHOUT_NODES, location: 'us-west1-a', 'keep-on-failure': 'true' });
  const { name = '' } = (await second.ended).outputs;
  expect(await clustersNamed(name)).toMatchObject([{ location: 'us-west1-a' }]);
  expect((await job.uses({ sandbox: 'true' }).ended).log).toContain('both in the sandbox and in GKE');

  await second.post('success');
  expect(await clustersNamed(name)).toEqual([]);
  expect((await first.post('failure')).summary).toContain('gketest destroy kept --project sandbox');
  expect(await clustersNamed('kept')).toHaveLength(1);

  await sandbox.seedCluster('kept', { location: 'us-west1-a', labels: { 'gketest-format': '1' } });
  expect((await first.post('cancelled')).exitCode).toBe(0);
  expect(await clustersNamed('kept')).toMatchObject([{ location: 'us-west1-a' }]);
});

test('a group gets one kubeconfig, and all of it is destroyed', async () => {
  await sandbox.configure({ controlPlanes: false });
  const job = cloudJob();
  const config = 'name: mesh\nwaitFor: none\nclusters: {east: {}, west: {location: us-west1-a}}';
  writeFileSync(join(job.workspace, 'gketest.yaml'), config);
  const step = job.uses({});

  const { outputs, summary, log } = await step.ended;
  expect(Object.keys(JSON.parse(outputs.json ?? '{}').clusters), log).toEqual(['east', 'west']);
  expect(job.env).toMatchObject({
    KUBECONFIG: outputs.kubeconfig,
    GKETEST_KUBECONFIG_WEST: expect.any(String),
  });
  expect(summary).toMatch(/mesh-east.*\n.*mesh-west.*us-west1-a/);
  expect((await step.post('success')).exitCode).toBe(0);
  expect([...(await clustersNamed('mesh-east')), ...(await clustersNamed('mesh-west'))]).toEqual([]);
});

test.each(['SIGINT', 'SIGKILL'] as const)(
  'after %s during the create, the post step deletes it',
  async (signal) => {
    await sandbox.configure({ controlPlanes: false, operationSeconds: { createCluster: 4 } });
    const name = signal.toLowerCase();
    const step = cloudJob().uses({ name });
    await eventually(async () => (await clustersNamed(name)).length > 0);
    step.child.kill(signal);

    const post = await step.post('cancelled');
    expect((await step.ended).outputs.name).toBeUndefined();
    expect(post.exitCode, post.log).toBe(0);
    expect(await clustersNamed(name)).toEqual([]);
  },
);

test('a checkout with no build makes one, and a bad input leaves the post step nothing to do', async () => {
  const root = join(sandbox.folder, 'checkout');
  const files = [
    '.ci',
    'action',
    'bin',
    'config',
    'src',
    'esbuild.config.js',
    'package.json',
    'package-lock.json',
  ];
  for (const file of files) cpSync(packageFile(file), join(root, file), { recursive: true });
  // In place of the download. `npm ci` would empty the folder that this link leads to.
  symlinkSync(packageFile('node_modules'), join(root, 'node_modules'));
  writeFileSync(join(root, '.ci', 'install'), 'touch installed');
  const step = cloudJob(root).uses({ 'keep-on-failure': '100%\n::warning::x' });

  expect(await step.ended).toMatchObject({
    exitCode: 2,
    stdout: '::error title=gketest::The input keep-on-failure is "100%25\\n::warning::x".',
  });
  expect(existsSync(join(root, 'installed'))).toBe(true);
  expect(await step.post('failure')).toMatchObject({ exitCode: 0, log: '' });
});
