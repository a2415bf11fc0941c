// Where the emulated cloud meets a real control plane. The tests share one cluster, in order.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

const PATIENT = { timeout: 120_000, interval: 500 };
let sandbox: TestSandbox;
let path: string;
let connection: string[];

beforeAll(async () => {
  sandbox = await startSandbox();
  path = await sandbox.seedCluster('real', { controlPlane: true, labels: { run: 'one' } });
  const { endpoint, masterAuth } = await sandbox.api('GET', path);
  const kubeconfig = join(sandbox.folder, 'kubeconfig.json');
  const cluster = {
    server: `https://${endpoint}`,
    'certificate-authority-data': masterAuth.clusterCaCertificate,
  };
  const document = {
    clusters: [{ name: 'real', cluster }],
    users: [{ name: 'real', user: { token: sandbox.token } }],
    contexts: [{ name: 'real', context: { cluster: 'real', user: 'real' } }],
  };
  writeFileSync(kubeconfig, JSON.stringify(document));
  connection = [`--kubeconfig=${kubeconfig}`, '--context=real'];
});
afterAll(() => sandbox.stop());

async function kubectl(line: string, object?: object): Promise<string> {
  const options = { env: sandbox.cloudEnv, extendEnv: false, input: JSON.stringify(object ?? {}) };
  return (await execa('kubectl', [...connection, ...line.split(' ')], options)).stdout;
}

function deployment(name: string, replicas: number, cpu: string, nodeSelector = {}): object {
  const containers = [{ name, image: 'example', resources: { requests: { cpu } } }];
  const template = { metadata: { labels: { name } }, spec: { containers, nodeSelector } };
  const spec = { replicas, selector: { matchLabels: { name } }, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec };
}

const readyReplicas = (name: string) => kubectl(`get deployment ${name} -o jsonpath={.status.readyReplicas}`);
const poolsOfMachines = async () => (await sandbox.state()).machines.map(({ pool }) => pool);

test("a pool's labels change on the Nodes that it has", async () => {
  const uid = await kubectl('get nodes -o jsonpath={.items[*].metadata.uid}');
  await sandbox.operate('PUT', `${path}/nodePools/default-pool`, { labels: { labels: { role: 'db' } } });
  expect(await kubectl('get nodes -l role=db -o jsonpath={.items[*].metadata.uid}')).toBe(uid);
});

test('the autoscaler adds nodes for pending pods, up to the total limit', async () => {
  const autoscaling = { enabled: true, totalMaxNodeCount: 3 };
  const nodePool = { name: 'elastic', locations: ['us-east1-b', 'us-east1-c'], autoscaling };
  await sandbox.operate('POST', `${path}/nodePools`, { nodePool });
  await kubectl('apply -f -', deployment('load', 5, '1200m', { 'cloud.google.com/gke-nodepool': 'elastic' }));
  await expect.poll(() => readyReplicas('load'), PATIENT).toBe('3');
  const added = (await sandbox.state()).machines.filter(({ pool }) => pool === 'elastic');
  expect(added.map(({ zone }) => zone)).toEqual(['us-east1-b', 'us-east1-b', 'us-east1-c']);
  await sandbox.operate('DELETE', `${path}/nodePools/elastic`);
  expect(await poolsOfMachines()).toEqual(['default-pool']);
});

test('auto-provisioning makes a pool of the smallest machine that a pod fits on', async () => {
  const resourceLimits = [
    { resourceType: 'cpu', maximum: '16' },
    { resourceType: 'memory', maximum: '64' },
  ];
  const desiredClusterAutoscaling = { enableNodeAutoprovisioning: true, resourceLimits };
  await sandbox.operate('PUT', path, { update: { desiredClusterAutoscaling } });
  await kubectl('apply -f -', deployment('big', 1, '6'));
  await expect.poll(() => readyReplicas('big'), PATIENT).toBe('1');
  expect(await poolsOfMachines()).toEqual(['default-pool', expect.stringMatching(/^nap-e2-standard-8-/)]);
});

test("a zonal cluster's API is away during its upgrade, and comes back newer with its data", async () => {
  await sandbox.fault({ kind: 'slow-operation', seconds: 2 });
  const upgrade = sandbox.operate('PUT', path, { update: { desiredMasterVersion: '1.34' } });
  await expect
    .poll(() => kubectl('get --raw /readyz').catch(() => 'away'), { ...PATIENT, interval: 50 })
    .toBe('away');
  await upgrade;
  expect(JSON.parse(await kubectl('get --raw /version'))).toMatchObject({ emulationMinor: '34' });
  expect(await readyReplicas('big')).toBe('1');
});

test('deleting the cluster leaves its volume, detached and labelled, and its load balancer', async () => {
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const items = [
    { kind: 'PersistentVolumeClaim', spec: claim },
    { kind: 'Pod', spec: { volumes, containers: [{ name: 'data', image: 'example' }] } },
    { kind: 'Service', spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } },
  ].map((item) => ({ apiVersion: 'v1', metadata: { name: 'data' }, ...item }));
  await kubectl('apply -f -', { apiVersion: 'v1', kind: 'List', items });
  const volumeDisks = async () => (await sandbox.state()).disks.filter(({ boot }) => !boot);
  const rules = () => sandbox.api('GET', '/compute/v1/projects/sandbox/regions/us-east1/forwardingRules');
  await expect.poll(volumeDisks, PATIENT).toMatchObject([{ users: [expect.any(String)] }]);
  await expect.poll(rules, PATIENT).toHaveProperty('items');
  expect((await volumeDisks()).flatMap(({ labels }) => Object.keys(labels))).toEqual(['cluster-id-gke-io']);

  await sandbox.configure({ diskLabelSeconds: 0 });
  await sandbox.operate('DELETE', path);
  const labels = { run: 'one', 'goog-gke-cluster-id-base32': expect.stringMatching(/^[a-z2-7]{52}$/) };
  expect((await sandbox.state()).disks).toMatchObject([{ users: [], labels }]);
  expect((await rules()).items).toMatchObject([{ description: expect.stringContaining('default/data') }]);
  await expect(kubectl('get --raw /readyz')).rejects.toThrow('refused');
});
