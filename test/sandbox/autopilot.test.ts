// An Autopilot cluster with a real control plane. The tests share it, in order.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';
import { restClient } from './kubernetes/rig.js';

const PATH = '/v1/projects/sandbox/locations/us-east1/clusters/auto';
const PODS = '/api/v1/namespaces/default/pods';
let sandbox: TestSandbox;
let live: Awaited<ReturnType<TestSandbox['api']>>;
let api: ReturnType<typeof restClient>;

const client = (endpoint: string, token: string) =>
  restClient({ endpoint, caCertificate: live.masterAuth.clusterCaCertificate }, token);

beforeAll(async () => {
  sandbox = await startSandbox();
  const create = 'container clusters create-auto auto --location=us-east1 --enable-dns-access --async';
  const { exitCode, stderr } = await sandbox.gcloud([
    ...create.split(' '),
    '--autoprovisioning-network-tags=web',
  ]);
  expect(exitCode, stderr).toBe(0);
  await eventually(async () => (await sandbox.operations())[0]?.status === 'DONE');
  live = await sandbox.api('GET', PATH);
  api = client(live.endpoint, sandbox.token);
});
afterAll(() => sandbox.stop());

test("it is described with GKE's own pools, which have no nodes and take no calls", async () => {
  expect(live).toMatchObject({ status: 'RUNNING', autopilot: { enabled: true } });
  expect(live.nodePools).toHaveLength(6);
  expect(live.nodePools[5]).toMatchObject({
    config: { tags: ['web'] },
    instanceGroupUrls: Array(3).fill(expect.stringContaining('/gk3-')),
  });
  expect(live).not.toHaveProperty('currentNodeCount');
  const calls: [string, string, object?][] = [
    ['GET', '/nodePools'],
    ['POST', '/nodePools', { nodePool: { name: 'mine' } }],
    ['POST', '/nodePools/pool-1:setSize', { nodeCount: 1 }],
    ['DELETE', '/nodePools/pool-1'],
    ['PUT', '', { update: { desiredNodeVersion: '-' } }],
  ];
  for (const [method, tail, body] of calls) {
    await expect(sandbox.api(method, PATH + tail, body)).rejects.toThrow(
      '400: Autopilot node pools cannot be accessed',
    );
  }
  const update = { desiredLoggingConfig: { componentConfig: {} } };
  await expect(sandbox.api('PUT', PATH, { update })).rejects.toThrow('cannot be without system logging');
});

test('kube-system can be read but not written, and its pods bring no node', async () => {
  await expect(
    api.post('/api/v1/namespaces/kube-system/configmaps', { metadata: { name: 'mine' } }),
  ).rejects.toThrow(
    'GKE Warden authz [denied by managed-namespaces-limitation]: the namespace "kube-system" is managed',
  );
  await eventually(async () => {
    const { items } = await api.get('/api/v1/namespaces/kube-system/pods');
    expect(items).toMatchObject([{ status: { conditions: [{ reason: 'Unschedulable' }] } }]);
  });
  expect((await sandbox.state()).machines).toEqual([]);
});

const hostPath = (path: string) => ({ volumes: [{ name: 'host', hostPath: { path } }] });
const mounts = (readOnly: boolean) => ({ volumeMounts: [{ name: 'host', mountPath: '/host', readOnly }] });

test.each([
  ['autogke-disallow-privilege', {}, { securityContext: { privileged: true } }],
  ['autogke-disallow-hostnamespaces', { hostNetwork: true }, {}],
  ['autogke-no-write-mode-hostpath', hostPath('/var/log'), mounts(false)],
  ['autogke-no-write-mode-hostpath', hostPath('/etc'), mounts(true)],
  ['autogke-no-host-port', {}, { ports: [{ containerPort: 80, hostPort: 80 }] }],
  ['autogke-default-linux-capabilities', {}, { securityContext: { capabilities: { add: ['NET_ADMIN'] } } }],
])('Warden refuses a pod and a DaemonSet by %s', async (rule, pod, container) => {
  const metadata = { name: 'risky', labels: { app: 'risky' } };
  const spec = { ...pod, containers: [{ name: 'main', image: 'example', ...container }] };
  const refusal = new RegExp(
    `GKE Warden rejected the request .*\\{"\\[denied by ${rule}\\]":\\["[^"]+"\\]\\}`,
  );
  await expect(api.post(PODS, { metadata, spec })).rejects.toThrow(refusal);
  const daemonSet = {
    metadata,
    spec: { selector: { matchLabels: metadata.labels }, template: { metadata, spec } },
  };
  await expect(api.post('/apis/apps/v1/namespaces/default/daemonsets', daemonSet)).rejects.toThrow(refusal);
});

test('a pending pod gets the smallest node that it fits on', async () => {
  const containers = [
    { name: 'main', image: 'example', resources: { requests: { cpu: '3' } }, ...mounts(true) },
  ];
  await api.post(PODS, { metadata: { name: 'work' }, spec: { ...hostPath('/var/log/pods'), containers } });
  await eventually(async () => (await api.get(`${PODS}/work`)).status.phase === 'Running');
  expect((await sandbox.state()).machines).toMatchObject([
    { name: expect.stringMatching(/^gk3-auto-pool-2-/) },
  ]);
});

test("a service account's token works at the IP endpoint, and at the DNS endpoint only once that is allowed", async () => {
  const { status } = await api.post('/api/v1/namespaces/default/serviceaccounts/default/token', { spec: {} });
  const dns = live.controlPlaneEndpointsConfig.dnsEndpointConfig.endpoint;
  const answer = async (endpoint: string, token: string) =>
    (await client(endpoint, token).call('GET', '/api')).status;
  expect([await answer(live.endpoint, status.token), await answer(dns, status.token)]).toEqual([200, 401]);
  const change = (dnsEndpointConfig: object) =>
    sandbox.operate('PUT', PATH, { update: { desiredControlPlaneEndpointsConfig: { dnsEndpointConfig } } });
  await change({ enableK8sTokensViaDns: true });
  expect(await answer(dns, status.token)).toBe(200);
  await change({ allowExternalTraffic: false });
  expect(await answer(dns, sandbox.token)).toBe(403);
  await change({ allowExternalTraffic: true, enableK8sTokensViaDns: false });
});

test("kubectl trusts the DNS endpoint with no certificate of its own, and finds GKE's custom resources", async () => {
  const server = `https://${live.controlPlaneEndpointsConfig.dnsEndpointConfig.endpoint}`;
  const kubeconfig = join(sandbox.folder, 'empty-kubeconfig');
  writeFileSync(kubeconfig, '');
  const args = [
    `--kubeconfig=${kubeconfig}`,
    `--server=${server}`,
    `--token=${sandbox.token}`,
    'create',
    '-f-',
  ];
  const metadata = { name: 'mine' };
  const items = [
    {
      apiVersion: 'snapshot.storage.k8s.io/v1',
      kind: 'VolumeSnapshotClass',
      metadata,
      driver: 'd',
      deletionPolicy: 'Delete',
    },
    { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute', metadata, spec: {} },
  ];
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const { stdout } = await execa('kubectl', args, { env: sandbox.cloudEnv, extendEnv: false, input });
  expect(stdout.match(/mine created/g)).toHaveLength(2);
});
