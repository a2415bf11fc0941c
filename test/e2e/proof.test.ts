// Nothing is deleted without proof, and whatever remains is named.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import type { Leftover } from '../../src/model/reports.js';
import { readResult, reaperIn, requestsFor, untilEnded } from '../cli/run/support.js';
import { BY_DRIVER, disposable, namesIn, ownLabels, seedDisk } from '../soak/seeding.js';
import { claim, loadBalancer, storageClass } from '../soak/workloads.js';
import { eventually } from '../support/eventually.js';
import { gketestJson } from '../support/outcomes.js';
import { rehearsed } from '../support/rehearsed.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

// Each test has a project of its own in the one sandbox, and a cluster of the same name.
let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterEach(async () => {
  await sandbox.clearFaults();
  await sandbox.configure({ diskLabelSeconds: 3600, clockOffsetSeconds: 0 });
});
afterAll(() => sandbox.stop());

const inProject = (project: string, line: string): string[] => [...line.split(' '), '--project', project];
const gketest = (project: string, line: string, exitCode = 0) =>
  gketestJson(sandbox, inProject(project, line), exitCode);
const disksIn = async (project: string) =>
  (await sandbox.state()).disks.filter((disk) => disk.project === project && !disk.boot);
const diskOf = async (project: string, claimName: string) =>
  (await disksIn(project)).find(({ description }) => description.includes(`"${claimName}"`));
const named = (leftovers: Leftover[]): string[] =>
  leftovers.map(({ kind, name }) => `${kind} ${name}`).sort();

const VOLUMES = [
  storageClass('scratch'),
  claim('scratch'),
  storageClass('precious', { reclaimPolicy: 'Retain' }),
  claim('precious'),
];

async function clusterWith(project: string, hours: number, items: object[]): Promise<void> {
  const { 'gketest-wait-for': _, ...labels } = ownLabels(project, hours);
  await sandbox.seedCluster(project, { project, labels, controlPlane: true });
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const applied = await sandbox.gketest(['kubectl', project, '--project', project, '--', 'create', '-f-'], {
    input,
  });
  expect(applied.exitCode, applied.stderr).toBe(0);
}

/** Waits until the Kubernetes API shows all this. */
function untilShown(project: string, kinds: string, pattern: RegExp): Promise<unknown> {
  const args = ['kubectl', project, '--project', project, '--', 'get', kinds, '--output=json'];
  return eventually(async () => pattern.test((await sandbox.gketest(args)).stdout));
}

test("with the API away, a user's disk is kept and a volume's is unverified, whatever labels they have got", async () => {
  const project = 'unread';
  await sandbox.seedCluster(project, { project, labels: ownLabels('r1', -1) });
  const [node] = (await sandbox.state()).machines.filter((machine) => machine.project === project);
  const users = [`projects/${project}/zones/us-east1-b/instances/${node?.name}`];
  await sandbox.configure({ diskLabelSeconds: 0 });
  await seedDisk(sandbox, 'by-hand', { project, users });
  await seedDisk(sandbox, 'volume', { project, users, description: BY_DRIVER });
  await seedDisk(sandbox, 'from-last-release', {
    project,
    description: BY_DRIVER,
    labels: ownLabels('r0', -1),
  });
  expect((await disksIn(project))[0]?.labels).toHaveProperty('gketest-run', 'r1');

  const { leftovers } = await rehearsed(sandbox, inProject(project, 'gc --disks'));
  expect(leftovers.deleted).toEqual([]);
  expect(named(leftovers.spared.filter(({ unverified }: Leftover) => unverified))).toEqual([
    'disk from-last-release',
    'disk volume',
  ]);
  expect((await disksIn(project)).map(({ labels }) => labels['gketest-keep'])).toEqual([
    'true',
    'unverified',
    undefined,
  ]);

  const { stdout } = await sandbox.gketest(inProject(project, 'gc --disks --unverified --quiet'));
  expect(stdout).toMatch(/^spared +disk +by-hand /m);
  expect(await namesIn(sandbox, project)).toEqual({ clusters: [], disks: ['by-hand'] });
});

test('a mark that is made while gc waits for a dead API is not weakened', async () => {
  const project = 'overtaken';
  const { 'gketest-wait-for': _, ...labels } = ownLabels('r1', -1);
  await sandbox.seedCluster(project, { project, labels });
  for (const name of ['claimed', 'unknown'])
    await seedDisk(sandbox, name, { project, labels, description: BY_DRIVER });
  const collecting = sandbox.gketest(inProject(project, 'gc --disks --verbose'));
  // Its disks have been listed by the time that it asks the API again.
  let asked = 0;
  for await (const line of collecting.iterable({ from: 'stderr' })) {
    if (!/\$ kubectl .*persistentvolumes/.test(line) || ++asked !== 7) continue;
    const path = `/compute/v1/projects/${project}/zones/us-east1-b/disks/claimed`;
    const { labelFingerprint } = await sandbox.api('GET', path);
    await sandbox.api('POST', `${path}/setLabels`, {
      labels: { ...labels, 'gketest-keep': 'true' },
      labelFingerprint,
    });
  }
  const { exitCode, stdout } = await collecting;
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/^spared +disk +unknown .*unverified/m)]);
  expect((await disksIn(project)).map((disk) => disk.labels['gketest-keep'])).toEqual(['true', 'unverified']);
});

test('--no-wait releases endpoint groups, names Filestore, and leaves young disks where gc finds them', async () => {
  const project = 'young';
  const annotations = { 'cloud.google.com/neg': '{"exposed_ports":{"80":{}}}' };
  await clusterWith(project, 1, [
    ...VOLUMES,
    storageClass('files', { provisioner: 'filestore.csi.storage.gke.io' }),
    claim('files'),
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'web', annotations },
      spec: { ports: [{ port: 80 }] },
    },
  ]);
  await untilShown(project, 'pv,services', /("volumeHandle".*){3}neg-status/s);
  const [scratch, precious] = [await diskOf(project, 'scratch'), await diskOf(project, 'precious')];
  const { network, filestores } = await sandbox.state();
  expect([Object.keys(scratch?.labels ?? {}), network.length]).toEqual([['cluster-id-gke-io'], 1]);

  // An API that is away for longer than the first try lasts is not taken for dead.
  await sandbox.fault({ kind: 'api-outage', cluster: project, seconds: 21 });
  const path = `/v1/projects/${project}/locations/us-east1-b/clusters/${project}`;
  const { resourceLabels, labelFingerprint } = await sandbox.api('GET', path);
  await sandbox.operate('POST', `${path}:setResourceLabels`, { resourceLabels, labelFingerprint });

  const { leftovers } = await rehearsed(sandbox, inProject(project, `destroy ${project} --no-wait`));
  expect(named(leftovers.spared)).toEqual(
    [`disk ${scratch?.name}`, `disk ${precious?.name}`, `filestore-instance ${filestores[0]?.name}`].sort(),
  );
  expect((await sandbox.state()).network).toEqual([]);

  await eventually(async () => (await namesIn(sandbox, project)).clusters.length === 0);
  const collected = await gketest(project, 'gc --disks --unverified --owner ci --location us-east1-b');
  expect(named(collected.leftovers.deleted)).toEqual([`disk ${scratch?.name}`]);
  expect((await namesIn(sandbox, project)).disks).toEqual([precious?.name]);
});

test('extend fails once gc has begun, and a Retain disk that cannot be marked outlives this gc and the next', async () => {
  const project = 'begun';
  const finalizers = ['networking.gke.io/slow'];
  await clusterWith(project, -1, [
    ...VOLUMES,
    { ...loadBalancer('web'), metadata: { name: 'web', finalizers } },
  ]);
  await untilShown(project, 'pv,services', /("volumeHandle".*){2}"ingress"/s);
  const precious = await diskOf(project, 'precious');
  await sandbox.fault({ kind: 'permission', request: 'labelDisk', times: 'always' });

  const collecting = gketest(project, 'gc --disks --unverified');
  await eventually(async () => (await sandbox.state()).loadBalancers.length === 0);
  const { error } = await gketest(project, `extend ${project} --ttl 5h`, 1);
  expect(error.message).toContain('gc has begun');
  const release = ['patch', 'service/web', '--type=merge', '--patch={"metadata":{"finalizers":null}}'];
  await sandbox.gketest(['kubectl', project, '--project', project, '--', ...release]);

  const { stderr } = await collecting;
  expect(stderr).toMatch(new RegExp(`add-labels ${precious?.name} .*gketest-keep=true`));
  await gketest(project, 'gc --disks');
  expect(await namesIn(sandbox, project)).toEqual({ clusters: [], disks: [precious?.name] });
});

test("extend of an expired cluster fails if gc's delete crosses it", async () => {
  const project = 'crossed';
  const path = await sandbox.seedCluster(project, { project, labels: ownLabels('r1', -1) });
  // It holds extend's write open until the delete, which gc had decided on before, has come.
  await sandbox.fault({ kind: 'slow-reply', request: 'setLabels', seconds: 3 });
  const extending = sandbox.gketest(inProject(project, `extend ${project} --ttl 5h`));
  await eventually(async () => (await sandbox.requests()).some((each) => each.path.startsWith(`${path}:`)));
  await eventually(() => sandbox.api('DELETE', path));
  expect([1, 13]).toContain((await extending).exitCode);
});

test("extend outlives a stale fingerprint, and keeps the rival's label", async () => {
  const project = 'stale';
  const path = await sandbox.seedCluster(project, { project, labels: ownLabels('r1', 1) });
  const before = (await sandbox.api('GET', path)).resourceLabels;
  const message = 'Labels could not be set due to fingerprint mismatch';
  await sandbox.fault({ kind: 'unknown-error', request: 'setLabels', message });
  await sandbox.fault({ kind: 'stale-labels' });
  const { expiresAt } = await gketest(project, `extend ${project} --ttl 5h`);
  const after = (await sandbox.api('GET', path)).resourceLabels;
  expect(after).toMatchObject({ ...before, 'gketest-expires': String(Date.parse(expiresAt) / 1000) });
  expect(Number(after['gketest-expires'])).toBeGreaterThan(Number(before['gketest-expires']));
  expect(Object.keys(after)).toHaveLength(Object.keys(before).length + 1);
});

test('a --replace that stops after the delete resumes to the pool that the config does not describe', async () => {
  const project = 'replaced';
  const config = {
    machineType: 'n2-standard-8',
    taints: [{ key: 'role', value: 'db', effect: 'NO_SCHEDULE' }],
  };
  const path = await sandbox.seedCluster(project, { project, labels: ownLabels('r1', 12) });
  await sandbox.operate('POST', `${path}/nodePools`, {
    nodePool: { name: 'db', initialNodeCount: 4, config },
  });
  await sandbox.fault({ kind: 'unknown-error', request: 'createPool' });
  const deploy = `deploy ${project} --set pools.db.spot=true --replace`;
  await gketest(project, deploy, 1);
  await gketest(project, deploy);
  expect(await sandbox.api('GET', `${path}/nodePools/db`)).toMatchObject({
    initialNodeCount: 4,
    config: { ...config, spot: true },
  });
});

test('a cluster stays if an earlier disposable mark cannot be overruled', async () => {
  const project = 'exposed';
  await sandbox.seedCluster(project, { project, labels: ownLabels('r1', 1) });
  await seedDisk(sandbox, 'data', { project, ...disposable({ 'gketest-run': 'r1' }) });
  await sandbox.fault({ kind: 'permission', request: 'labelDisk', times: 'always' });
  const { stderr, error } = await gketest(project, `destroy ${project} --keep-disks`, 15);
  expect(error.hint).toContain('--keep-disks');
  expect(stderr).toMatch(/add-labels data .*gketest-keep=true/);
  expect(await namesIn(sandbox, project)).toEqual({ clusters: [project], disks: ['data'] });
});

test('gc --disks fails on a list of disks that is refused or incomplete, and says why', async () => {
  await sandbox.fault({ kind: 'permission', request: 'readDisks', times: 'always' });
  expect((await gketest('unlisted', 'gc --disks', 1)).error.message).toContain('compute.disks.list');
  await sandbox.clearFaults();
  await sandbox.fault({
    kind: 'partial-list',
    request: 'readDisks',
    location: 'us-west1-a',
    times: 'always',
  });
  expect((await gketest('unlisted', 'gc --disks', 1)).incomplete).toContain('us-west1-a');
});

test('a delete that GKE accepts and then fails is sent again, and is a leak if the cluster stays', async () => {
  const project = 'failing';
  await sandbox.seedCluster(project, { project, labels: ownLabels('r1', 1) });
  await sandbox.fault({ kind: 'operation-error', request: 'deleteCluster', times: 4 });
  const { error } = await gketest(project, `destroy ${project}`, 15);
  expect(error.hint).toBe(`gketest --sandbox destroy ${project} --project ${project} --location us-east1-b`);
  expect((await gketest(project, `destroy ${project}`)).status).toBe('deleted');
  expect(await requestsFor(sandbox, 'deleteCluster', project)).toHaveLength(5);
});

test('a cluster that is being deleted gets no second delete, and is a leak at --timeout, with its disks', async () => {
  const project = 'going';
  const path = await sandbox.seedCluster(project, { project, labels: ownLabels('r1', 1) });
  await sandbox.fault({ kind: 'slow-operation', request: 'deleteCluster', seconds: 3000 });
  await sandbox.api('DELETE', path);
  await seedDisk(sandbox, 'scratch', { project, ...disposable({ 'gketest-run': 'r1' }) });
  const { error } = await gketest(project, `destroy ${project} --timeout 20s`, 15);
  expect(error.message).toMatch(/Cluster going in us-east1-b.*disk scratch/s);
  expect(error.hint).toMatch(/destroy going .*\n.* gc --disks/);
  expect(await requestsFor(sandbox, 'deleteCluster', project)).toHaveLength(1);
});

test('a runner whose clock is hours ahead deletes nothing early', async () => {
  const project = 'early';
  await sandbox.configure({ clockOffsetSeconds: -5 * 3600 });
  await sandbox.seedCluster(project, { project, labels: ownLabels('r1', -1) });
  expect((await gketest(project, 'gc')).deleted).toEqual([]);
});

test('a cancelled run leaves neither its cluster nor its disposable disk, and keeps the Retain one', async () => {
  const project = 'cancelled';
  writeFileSync(
    join(sandbox.folder, 'volumes.json'),
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: VOLUMES }),
  );
  const job =
    'kubectl create -f volumes.json && kubectl wait pvc --all --for=jsonpath={.status.phase}=Bound --timeout=200s && echo bound && sleep 600';
  const run = sandbox.gketest([
    ...inProject(project, `run ${project} --result result.json`),
    '--',
    'sh',
    '-c',
    job,
  ]);
  for await (const line of run.iterable()) if (line === 'bound') run.kill('SIGTERM');
  const { exitCode, stderr } = await run;
  expect(exitCode, stderr).toBe(143);
  expect(['deleting', 'handed-over']).toContain(readResult(sandbox, 'result.json').cleanup);

  await untilEnded(reaperIn(stderr));
  expect((await namesIn(sandbox, project)).clusters).toEqual([]);
  expect(await disksIn(project)).toMatchObject([
    { description: expect.stringContaining('precious'), labels: { 'gketest-keep': 'true' } },
  ]);
  const changes = (await sandbox.requests()).filter(
    ({ path, changes }) => changes && path.includes(`/${project}/`),
  );
  expect(changes.map(({ kind }) => kind).join()).toMatch(/labelDisk.*deleteCluster.*deleteDisk$/);
});
