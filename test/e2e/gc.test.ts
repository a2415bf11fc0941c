import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { disposable, namesIn, ownLabels, seedDisk } from '../soak/seeding.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

// Each test has a project of its own in the one sandbox.
let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(async () => {
  await sandbox.clearFaults();
  await sandbox.configure({ missingZones: [] });
});
afterAll(() => sandbox.stop());

async function gketest(project: string, ...args: string[]) {
  const { exitCode, stdout, stderr } = await sandbox.gketest([...args, '--project', project, '--json']);
  return { exitCode, stderr, json: JSON.parse(stdout) };
}

const names = (items: { name: string }[]): string[] => items.map(({ name }) => name).sort();

test('gc takes expired clusters of gketest and orphaned disks, and nothing else', async () => {
  const project = 'gc-all';
  const { 'gketest-format': _, ...unmarked } = ownLabels('r-stranger', -1);
  const clusters = {
    expired: ownLabels('r-expired', -1),
    theirs: ownLabels('r-theirs', -1, { 'gketest-owner': 'ana' }),
    fresh: ownLabels('r-fresh', 1),
    forever: ownLabels('r-forever', 0, { 'gketest-expires': 'never' }),
    future: ownLabels('r-future', -1, { 'gketest-format': '2' }),
    garbled: ownLabels('r-garbled', 0, { 'gketest-expires': '' }),
    stranger: unmarked,
  };
  for (const [name, labels] of Object.entries(clusters)) await sandbox.seedCluster(name, { project, labels });
  const disk = (name: string, run: string, more = {}, labels = {}) =>
    seedDisk(sandbox, name, { project, ...disposable(ownLabels(run, -1, labels)), ...more });
  await disk('of-expired', 'r-expired');
  await disk('of-fresh', 'r-fresh');
  await disk('orphan', 'r-gone');
  await disk('orphan-regional', 'r-gone', { location: 'us-east1' });
  await disk('orphan-attached', 'r-gone', { users: ['projects/gc-all/zones/us-east1-b/instances/vm'] });
  await disk('orphan-kept', 'r-gone', {}, { 'gketest-keep': 'true' });
  await disk('orphan-theirs', 'r-gone', {}, { 'gketest-owner': 'ana' });
  await seedDisk(sandbox, 'gke-expired-pvc-1', { project });
  const before = await namesIn(sandbox, project);

  const plan = await gketest(project, 'gc', '--disks', '--owner', 'ci', '--dry-run');
  expect(plan.json.steps.map(({ command }: { command: string[] }) => command.slice(2, 5).join(' '))).toEqual([
    'disks add-labels of-expired',
    'clusters delete expired',
    'disks delete orphan',
    'disks delete orphan-regional',
  ]);
  expect(await namesIn(sandbox, project)).toEqual(before);

  const { exitCode, json } = await gketest(project, 'gc', '--disks', '--owner', 'ci');
  expect(exitCode).toBe(0);
  expect(names(json.deleted)).toEqual(['expired']);
  expect(names(json.skipped)).toEqual(['future', 'garbled']);
  expect(names(json.leftovers.spared)).toEqual(['of-expired', 'orphan-attached', 'orphan-kept']);
  expect(await namesIn(sandbox, project)).toEqual({
    clusters: ['forever', 'fresh', 'future', 'garbled', 'stranger', 'theirs'],
    disks: ['gke-expired-pvc-1', 'of-expired', 'of-fresh', 'orphan-attached', 'orphan-kept', 'orphan-theirs'],
  });

  const listed = (await gketest(project, 'list')).json.clusters;
  expect(names(listed)).toEqual(['forever', 'fresh', 'future', 'garbled', 'theirs']);
  const { stdout } = await sandbox.gketest(['list', '--project', project]);
  expect(stdout).toMatch(/^theirs .* ana .*expired/m);
});

test('one failure does not stop the rest, and its command is given', async () => {
  const project = 'gc-failure';
  for (const name of ['stuck', 'easy'])
    await sandbox.seedCluster(name, { project, labels: ownLabels(name, -1) });
  await sandbox.fault({ kind: 'permission', cluster: 'stuck', times: 'always' });
  const { exitCode, json } = await gketest(project, 'gc');
  expect(exitCode).toBe(15);
  expect(json.error.hint).toBe(`gketest --sandbox destroy stuck --project ${project} --location us-east1-b`);
  expect(names(json.deleted)).toEqual(['easy']);
  expect((await namesIn(sandbox, project)).clusters).toEqual(['stuck']);
});

test('a cluster that is extended while gc waits for it is spared, with its disks', async () => {
  const project = 'gc-extended';
  const path = await sandbox.seedCluster('wanted', { project, labels: ownLabels('r1', -1) });
  await seedDisk(sandbox, 'data', { project, labels: ownLabels('r1', -1) });
  await sandbox.fault({ kind: 'busy', request: 'deleteCluster', times: 'always' });
  const running = gketest(project, 'gc', '--disks');
  const refused = async () =>
    (await sandbox.requests()).some((r) => r.method === 'DELETE' && r.path === path);
  await vi.waitUntil(refused, { timeout: 200_000, interval: 100 });
  const { labelFingerprint } = await sandbox.api('GET', path);
  await sandbox.operate('POST', `${path}:setResourceLabels`, {
    resourceLabels: ownLabels('r1', 5),
    labelFingerprint,
  });
  const { exitCode, json } = await running;
  expect(exitCode).toBe(0);
  expect(json.skipped).toEqual([
    { name: 'wanted', location: 'us-east1-b', reason: 'its expiry has been moved' },
  ]);
  expect(await namesIn(sandbox, project)).toEqual({ clusters: ['wanted'], disks: ['data'] });
});

test('nothing is concluded from a partial listing', async () => {
  const project = 'gc-partial';
  const place = { project, location: 'europe-west1-b', labels: ownLabels('r1', 1) };
  await sandbox.seedCluster('hidden', place);
  await seedDisk(sandbox, 'data', place);
  await sandbox.configure({ missingZones: [place.location] });
  const [collected, destroyed, listed] = await Promise.all([
    gketest(project, 'gc', '--disks'),
    gketest(project, 'destroy', 'hidden'),
    gketest(project, 'list'),
  ]);
  expect(collected).toMatchObject({ exitCode: 1, json: { unreachable: [place.location] } });
  expect(destroyed.exitCode).toBe(1);
  expect(destroyed.json.error.message).toContain('Cannot tell whether cluster hidden exists');
  expect(listed.json).toMatchObject({ clusters: [], unreachable: [place.location] });
  expect(await namesIn(sandbox, project)).toEqual({ clusters: ['hidden'], disks: ['data'] });
});

test('the teardown of a cluster that was never made succeeds', async () => {
  expect(await gketest('gc-empty', 'destroy', 'never-made')).toMatchObject({
    exitCode: 0,
    json: { status: 'absent' },
  });
});

test('a teardown that cannot look for its cluster says that it may remain', async () => {
  await sandbox.fault({ kind: 'permission', request: 'listClusters' });
  const { exitCode, stdout } = await sandbox.gketest(['destroy', 'unseen', '--json']);
  expect(JSON.parse(stdout).error.message).toContain(
    'Cluster unseen could not be looked for, and may remain',
  );
  expect(exitCode).toBe(10);
});

test('a name means several clusters only if one call made them all', async () => {
  const project = 'gc-twins';
  const seed = (location: string, run: string) =>
    sandbox.seedCluster('twin', { project, location, labels: ownLabels(run, 1) });
  await seed('us-east1-b', 'r1');
  await seed('us-east1-c', 'r1');
  const another = await seed('us-east1-d', 'r2');
  expect((await gketest(project, 'destroy', 'twin')).exitCode).toBe(2);
  expect((await namesIn(sandbox, project)).clusters).toHaveLength(3);
  await sandbox.operate('DELETE', another);
  expect((await gketest(project, 'destroy', 'twin')).json.status).toBe('deleted');
  expect((await namesIn(sandbox, project)).clusters).toEqual([]);
});

test('versions are held until the expiry, and extend moves both and keeps other labels', async () => {
  const project = 'gc-extend';
  const settings = ['holdVersions=true', 'waitFor=none', 'labels.team=storage'].flatMap((set) => [
    '--set',
    set,
  ]);
  const read = async () => {
    const path = `/v1/projects/${project}/locations/us-east1-b/clusters/held`;
    const { resourceLabels, maintenancePolicy } = await sandbox.api('GET', path);
    const { 'gketest-expires': expires, ...labels } = resourceLabels;
    const holds = Object.values<{ endTime: string }>(maintenancePolicy.window.maintenanceExclusions);
    return {
      labels,
      expires: Number(expires),
      holds: holds.map(({ endTime }) => Date.parse(endTime) / 1000),
    };
  };
  expect((await gketest(project, 'deploy', 'held', '--ttl', '1h', ...settings)).exitCode).toBe(0);
  const before = await read();
  expect(before).toMatchObject({ labels: { team: 'storage' }, holds: [before.expires] });

  const { json } = await gketest(project, 'extend', 'held', '--ttl', '9h');
  const expires = Date.parse(json.expiresAt) / 1000;
  expect(expires).toBeGreaterThanOrEqual(before.expires + 8 * 3600);
  expect(await read()).toEqual({ labels: before.labels, expires, holds: [expires] });
});
