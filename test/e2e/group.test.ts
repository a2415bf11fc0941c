import { execa } from 'execa';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { GkeCluster, GkeGroup } from '../../src/index.js';
import { packageFile } from '../../src/package-files.js';
import { readResult } from '../cli/run/support.js';
import { eventually } from '../support/eventually.js';
import { configArguments, gketestJson, writesDuring } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

const ONE_ZONE = { location: 'us-east1-b', waitFor: 'none', clusters: { a: {}, b: {} } };
let sandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

async function namesLike(prefix) {
  const { clusters } = await sandbox.state();
  return clusters
    .map(({ name }) => name)
    .filter((name) => name.startsWith(prefix))
    .sort();
}

test("run gives the mesh example's command a context and a kubeconfig for each cluster, and removes them", async () => {
  const script = `kubectl config current-context
    kubectl --context west get nodes -o name | head -1
    kubectl --kubeconfig "$GKETEST_KUBECONFIG_EAST" get nodes -o name | head -1`;
  const file = packageFile('docs', 'examples', 'mesh.yaml');
  await sandbox.configure({ controlPlanes: true });
  const run = await sandbox.gketest([
    'run',
    'mesh',
    '-f',
    file,
    '--result',
    'mesh.json',
    '--',
    'sh',
    '-ec',
    script,
  ]);
  await sandbox.configure({ controlPlanes: false });
  expect(run.exitCode, run.stderr).toBe(0);
  expect(run.stdout).toMatch(/^east\nnode\/gke-mesh-west-.*\nnode\/gke-mesh-east-.*$/);
  expect(run.stderr).toMatch(/west.*Wait for the nodes/);
  expect(readResult(sandbox, 'mesh.json')).toMatchObject({
    cleanup: 'deleted',
    cluster: { name: 'mesh', clusters: { east: { name: 'mesh-east' }, west: { name: 'mesh-west' } } },
  });
  expect(await namesLike('mesh')).toEqual([]);
});

describe('a deployed group', () => {
  const members = { a: { name: 'pair-a' }, b: { name: 'pair-b' } };

  test('is reported by member', async () => {
    await sandbox.seedCluster('pair-c', { labels: { 'gketest-format': '1', 'gketest-expires': 'never' } });
    const file = configArguments(sandbox, { name: 'pair', ...ONE_ZONE });
    expect(await gketestJson(sandbox, ['deploy', ...file])).toMatchObject({
      name: 'pair',
      clusters: members,
    });
  });

  test.each(['status', 'deploy', 'extend --ttl 2h'])('is found by %s without its file', async (line) => {
    const { clusters } = await gketestJson(sandbox, [...line.split(' '), 'pair']);
    expect(clusters).toMatchObject(members);
    expect(Object.keys(clusters)).toEqual(['a', 'b']);
  });

  test('has its logs saved in a folder for each member', async () => {
    const { clusters } = await gketestJson(sandbox, ['logs', 'pair', '--out', 'logs']);
    expect(clusters.b.folder).toMatch(/logs\/b$/);
  });

  test('is refused by a command for one cluster, and never takes in a cluster that only has its prefix', async () => {
    const writes = await writesDuring(sandbox, async () => {
      const { error } = await gketestJson(sandbox, ['upgrade', 'pair'], 2);
      expect(error.hint).toContain('pair-a, pair-b');
      const file = configArguments(sandbox, { name: 'pair', ...ONE_ZONE, clusters: { c: {}, d: {} } });
      await gketestJson(sandbox, ['deploy', ...file], 14);
    });
    expect(writes).toEqual([]);
  });

  test('is destroyed by its name', async () => {
    expect(await gketestJson(sandbox, ['destroy', 'pair'])).toMatchObject({
      name: 'pair',
      clusters: { a: { status: 'deleted' }, b: { status: 'deleted' } },
    });
    expect(await namesLike('pair')).toEqual(['pair-c']);
  });
});

test('if one member fails, the others are removed too', async () => {
  await sandbox.fault({ kind: 'org-policy', cluster: 'half-b' });
  await gketestJson(sandbox, ['deploy', ...configArguments(sandbox, { name: 'half', ...ONE_ZONE })], 1);
  expect(await namesLike('half')).toEqual([]);
});

test('a killed deploy leaves no member, though they share a zone', async () => {
  await sandbox.fault({ kind: 'slow-operation', request: 'createCluster', seconds: 8, times: 2 });
  const args = [
    packageFile('bin', 'gketest.js'),
    '--sandbox',
    'deploy',
    ...configArguments(sandbox, { name: 'killed', ...ONE_ZONE }),
  ];
  const deploying = execa(process.execPath, args, {
    env: sandbox.env,
    extendEnv: false,
    reject: false,
    stdio: 'ignore',
  });
  await eventually(async () => (await namesLike('killed')).length === 2);
  deploying.kill('SIGKILL');
  await eventually(async () => (await namesLike('killed')).length === 0);
});

test('the library deploys a group, and destroys it at the end of the scope', async () => {
  const options = { sandbox: true, env: sandbox.env };
  await expect(GkeCluster.deploy(ONE_ZONE, options)).rejects.toMatchObject({ code: 'bad-input' });
  {
    await using group = await GkeGroup.deploy({ name: 'lib', ...ONE_ZONE }, options);
    expect(group.clusters.b.name).toBe('lib-b');
    expect(Object.keys((await GkeGroup.attach('lib', options)).clusters)).toEqual(['a', 'b']);
  }
  expect(await namesLike('lib')).toEqual([]);
});
