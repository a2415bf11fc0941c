import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import type { Leftover } from '../../src/model/reports.js';
import { disposable, namesIn, ownLabels, seedDisk } from '../soak/seeding.js';
import { claim, diskVolume, loadBalancer, storageClass, webIngress } from '../soak/workloads.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

// Each test has a project of its own in the one sandbox.
let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

async function gketest(project: string, ...args: string[]) {
  const { exitCode, stdout, stderr } = await sandbox.gketest([...args, '--project', project, '--json']);
  return { exitCode, stderr, json: JSON.parse(stdout) };
}

/** A cluster with a control plane and these objects, once it has that many disks and one load balancer. */
async function clusterWith(project: string, items: object[], disks: number): Promise<void> {
  const { 'gketest-wait-for': _, ...labels } = ownLabels('r1', 1);
  await sandbox.seedCluster(project, { project, labels, controlPlane: true });
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const applied = await sandbox.gketest(['kubectl', project, '--project', project, '--', 'create', '-f-'], {
    input,
  });
  expect(applied.exitCode, applied.stderr).toBe(0);
  const provisioned = async () =>
    (await namesIn(sandbox, project)).disks.length === disks && (await balancersIn(project)).length === 1;
  await vi.waitUntil(provisioned, { timeout: 200_000, interval: 200 });
}

async function balancersIn(project: string) {
  return (await sandbox.state()).loadBalancers.filter((balancer) => balancer.project === project);
}

async function diskOfClaim(name: string): Promise<string> {
  return (
    (await sandbox.state()).disks.find(({ description }) => description.includes(`"${name}"`))?.name ?? ''
  );
}

const names = (items: Leftover[]): string[] => items.map(({ name }) => name).sort();

test("destroy takes a cluster's load balancers and its own disks, and gc spares what it spared", async () => {
  const project = 'volumes';
  const named = { 'goog-k8s-cluster-name': project, 'goog-k8s-cluster-location': 'us-east1-b' };
  await seedDisk(sandbox, 'bound', { project });
  await seedDisk(sandbox, 'namesake', {
    project,
    labels: { ...named, 'goog-gke-cluster-id-base32': 'earlier' },
  });
  await seedDisk(sandbox, 'attached', {
    project,
    labels: { 'gketest-run': 'r1' },
    users: ['zones/z/instances/vm'],
  });
  await seedDisk(sandbox, 'unrelated', { project });
  const items = [
    storageClass('zonal'),
    storageClass('regional', { parameters: { 'replication-type': 'regional-pd' } }),
    storageClass('retained', { reclaimPolicy: 'Retain' }),
    ...['zonal', 'regional', 'retained'].map(claim),
    diskVolume(`projects/${project}/zones/us-east1-b/disks/bound`),
    loadBalancer('web'),
    webIngress(),
  ];
  await clusterWith(project, items, 7);
  const [zonal, regional, retained] = await Promise.all(['zonal', 'regional', 'retained'].map(diskOfClaim));
  const before = (await sandbox.state()).disks;

  const { steps } = (await gketest(project, 'destroy', project, '--dry-run')).json;
  expect(steps[0].command.join(' ')).toContain('kubectl delete service/web ingress/web');
  expect(JSON.stringify(steps)).toContain(`Delete disk ${regional} in us-east1:`);
  expect((await sandbox.state()).disks).toEqual(before);
  expect(await balancersIn(project)).toHaveLength(1);

  const { exitCode, json, stderr } = await gketest(project, 'destroy', project);
  expect(exitCode, stderr).toBe(0);
  expect(names(json.leftovers.deleted)).toEqual([zonal, regional].sort());
  expect(names(json.leftovers.spared)).toEqual(['attached', 'bound', 'namesake', retained]);
  expect(await balancersIn(project)).toEqual([]);

  expect((await gketest(project, 'gc', '--disks')).exitCode).toBe(0);
  expect((await namesIn(sandbox, project)).disks).toEqual([
    'attached',
    'bound',
    'namesake',
    retained,
    'unrelated',
  ]);
  const seeded = (disks: typeof before) =>
    disks.filter(({ name, boot }) => !boot && !name.startsWith('pvc-') && name !== 'attached');
  expect(seeded((await sandbox.state()).disks)).toEqual(seeded(before));
});

test('an API that does not answer does not block the delete, and what it hides is listed', async () => {
  const project = 'outage';
  await clusterWith(project, [storageClass('unseen'), claim('unseen'), loadBalancer('web')], 1);
  const [balancer] = await balancersIn(project);
  await sandbox.fault({ kind: 'api-outage', cluster: project, seconds: 600 });
  const path = `/v1/projects/${project}/locations/us-east1-b/clusters/${project}`;
  const { resourceLabels, labelFingerprint } = await sandbox.api('GET', path);
  await sandbox.operate('POST', `${path}:setResourceLabels`, { resourceLabels, labelFingerprint });

  const { exitCode, json } = await gketest(project, 'destroy', project);
  expect(exitCode).toBe(0);
  expect(json.leftovers.spared).toMatchObject([
    { kind: 'disk', name: await diskOfClaim('unseen'), reason: expect.stringContaining('Retain') },
    { kind: 'forwarding-rule', name: balancer?.name, location: 'us-east1' },
    { kind: 'target-pool', name: balancer?.name },
    { kind: 'firewall-rule', name: `k8s-fw-${balancer?.name}` },
  ]);
  await gketest(project, 'gc', '--disks', '--unverified');
  expect(await namesIn(sandbox, project)).toEqual({ clusters: [], disks: [] });
});

async function clusterWithDisks(project: string, ...disks: string[]): Promise<void> {
  await sandbox.seedCluster('c', { project, labels: ownLabels('r1', 1) });
  for (const name of disks)
    await seedDisk(sandbox, name, { project, ...disposable({ 'gketest-run': 'r1' }) });
}

test('--keep-disks holds against gc --disks, also with --no-wait', async () => {
  await clusterWithDisks('keeping', 'data');
  const { steps } = (await gketest('keeping', 'destroy', 'c', '--keep-disks', '--dry-run')).json;
  expect(steps.map(({ command }: { command: string[] }) => command[3])).toEqual(['add-labels', 'delete']);
  expect((await gketest('keeping', 'destroy', 'c', '--keep-disks', '--no-wait')).json.status).toBe(
    'deleting',
  );
  await vi.waitUntil(async () => (await namesIn(sandbox, 'keeping')).clusters.length === 0, {
    timeout: 60_000,
  });
  expect(names((await gketest('keeping', 'gc', '--disks')).json.leftovers.spared)).toEqual(['data']);
  expect((await namesIn(sandbox, 'keeping')).disks).toEqual(['data']);
});

test('a disk that cannot be deleted is a leak, and the hint removes it', async () => {
  const items = ['one', 'two'].flatMap((name) => [storageClass(name), claim(name)]);
  await clusterWith('leaking', [...items, loadBalancer('web')], 2);
  await sandbox.fault({ kind: 'permission', request: 'deleteDisk', skip: 1, times: 'always' });
  const { exitCode, json } = await gketest('leaking', 'destroy', 'leaking');
  expect(exitCode).toBe(15);
  await sandbox.clearFaults();
  expect((await namesIn(sandbox, 'leaking')).disks).toHaveLength(1);
  for (const line of json.error.hint.split('\n')) await sandbox.gcloud(line.split(' ').slice(1));
  expect(await namesIn(sandbox, 'leaking')).toEqual({ clusters: [], disks: [] });
});

test('an account that may not list disks gets a warning', async () => {
  await clusterWithDisks('denied');
  const message = "Required 'compute.disks.list' permission for 'projects/denied'";
  await sandbox.fault({ kind: 'permission', request: 'readDisks', times: 'always', message });
  const { exitCode, json, stderr } = await gketest('denied', 'destroy', 'c');
  expect([exitCode, json.status]).toEqual([0, 'deleted']);
  expect(stderr).toContain('may leave disks behind');
});
