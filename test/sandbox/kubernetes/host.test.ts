import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { run } from '../../../src/process/run.js';
import type { ControlPlane } from '../../../src/sandbox/kubernetes/contract.js';
import { createKubernetesHost } from '../../../src/sandbox/kubernetes/host.js';
import { eventually } from '../../support/eventually.js';
import { bookkeepingCloud, machine, restClient, startRig } from './rig.js';

const PODS = '/api/v1/namespaces/default/pods';
const MAPS = '/api/v1/namespaces/default/configmaps';
const BINDINGS = '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings';
const { cloud } = bookkeepingCloud();
let rig: Awaited<ReturnType<typeof startRig>>;
let plane: ControlPlane;
let neighbour: ControlPlane;
let api: ReturnType<typeof restClient>;

beforeAll(async () => {
  rig = await startRig();
  [plane, neighbour] = await Promise.all([
    rig.host.start({ id: 'first', version: '1.31.9-gke.100', cloud }),
    rig.host.start({ id: 'second', version: '1.36.1-gke.100', cloud }),
  ]);
  api = restClient(plane);
});
afterAll(() => rig?.stop());

const binding = (name: string) => ({
  metadata: { name },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
});

test('clusters keep their objects apart, and stopping one leaves the other', async () => {
  await restClient(neighbour).post(MAPS, { metadata: { name: 'theirs' } });
  expect((await api.call('GET', `${MAPS}/theirs`)).status).toBe(404);
  await neighbour.stop();
  await expect(restClient(neighbour).get('/version')).rejects.toThrow(/ECONN|hang up/);
  expect(await readdir(rig.hostFolder)).toEqual(['etcd', expect.stringMatching(/^first/)]);
  expect((await api.call('GET', MAPS)).status).toBe(200);
});

test('what a token may do follows its account', async () => {
  expect((await restClient(plane, 'unknown-token').call('GET', PODS)).status).toBe(401);
  expect((await restClient(plane, 'guest-token').call('GET', PODS)).status).toBe(403);
  expect((await api.call('POST', BINDINGS, binding('by-admin'))).status).toBe(201);

  const developer = restClient(plane, 'developer-token');
  expect((await developer.call('POST', MAPS, { metadata: { name: 'allowed' } })).status).toBe(201);
  expect((await developer.call('GET', `${BINDINGS}/by-admin`)).status).toBe(200);
  expect((await developer.call('PATCH', `${BINDINGS}/by-admin`, {})).status).toBe(403);
  await expect(developer.post(BINDINGS, binding('by-developer'))).rejects.toThrow(
    'requires one of ["container.clusterRoleBindings.create"] permission(s)',
  );
});

test("users' requests are recorded, and the controllers' are not", async () => {
  await api.call('GET', `${MAPS}/recorded`);
  await eventually(async () =>
    expect((await plane.requests()).at(-1)).toMatchObject({
      verb: 'get',
      uri: `${MAPS}/recorded`,
      user: 'admin@example.com',
      status: 404,
    }),
  );
  expect((await plane.requests()).filter(({ user }) => user.startsWith('system:'))).toEqual([]);
});

test('no webhook is dialled: admission is skipped and conversion fails', async () => {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.destroy();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const clientConfig = { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}/` };

  const rules = [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE'], resources: ['*'] }];
  await api.post('/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations', {
    metadata: { name: 'strict' },
    webhooks: [
      {
        name: 'strict.example.com',
        clientConfig,
        rules,
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
      },
    ],
  });
  const schema = { openAPIV3Schema: { type: 'object' } };
  await api.post('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: 'widgets.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Cluster',
      names: { plural: 'widgets', kind: 'Widget' },
      versions: ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v1', schema })),
      conversion: { strategy: 'Webhook', webhook: { clientConfig, conversionReviewVersions: ['v1'] } },
    },
  });
  const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'one' } };
  await eventually(() => api.post('/apis/example.com/v1/widgets', widget));
  await expect(api.get('/apis/example.com/v2/widgets/one')).rejects.toThrow('has no network');
  expect(connections).toBe(0);
});

test('after an outage the API serves the next minor with its data, and machines have caught up', async () => {
  await plane.addMachines([machine('old-1')]);
  await api.post(PODS, {
    metadata: { name: 'mover' },
    spec: { nodeSelector: { pool: 'new' }, containers: [{ name: 'app', image: 'app:1' }] },
  });
  expect(await api.get('/version')).toMatchObject({ emulationMinor: '31' });

  await plane.goDown();
  await expect(api.get('/version')).rejects.toThrow(/ECONN|hang up/);
  await plane.addMachines([machine('new-1'), machine('brief-1')]);
  await plane.drain('old-1', { timeoutMs: 50 });
  await plane.removeMachine('old-1');
  await plane.removeMachine('brief-1');
  await plane.comeUp('1.32.4-gke.100');

  expect((await api.get('/api/v1/nodes')).items).toMatchObject([{ metadata: { name: 'new-1' } }]);
  expect(await api.get('/version')).toMatchObject({ emulationMinor: '32' });
  await eventually(async () => expect((await api.get(`${PODS}/mover`)).status.phase).toBe('Running'));
});

test('a version that cannot be served is refused', async () => {
  await expect(rig.host.start({ id: 'old', version: '1.30.1-gke.1', cloud })).rejects.toThrow(
    '1.31 and later',
  );
});

test('a program that cannot start is reported with its output', async () => {
  const programs = { ...rig.programs, etcd: join(rig.folder, 'no-etcd') };
  const host = createKubernetesHost({
    folder: join(rig.folder, 'broken'),
    programs,
    authenticate: () => undefined,
  });
  await expect(host.start({ id: 'any', version: '1.34', cloud })).rejects.toThrow(
    /etcd ended as it started.*no-etcd/s,
  );
  await host.stop();
});

test('stopping the host ends a start in progress, and leaves no process or file', async () => {
  const interrupted = expect(rig.host.start({ id: 'late', version: '1.34', cloud })).rejects.toThrow(
    'stopped',
  );
  await rig.host.stop();
  await interrupted;
  expect((await run(['ps', '-Aww', '-o', 'args'], { env: process.env })).stdout).not.toContain(
    rig.hostFolder,
  );
  expect(await readdir(rig.hostFolder)).toEqual([]);
});
