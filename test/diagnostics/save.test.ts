import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type DiagnosticsOptions, saveDiagnostics } from '../../src/diagnostics/save.js';
import { startCluster, type TestCluster } from '../addons/cluster.js';
import { folderWith } from '../addons/files.js';
import { custom, definition, pod } from '../addons/manifests.js';
import { eventually } from '../support/eventually.js';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster(['main-1']);
});
afterAll(() => cluster.stop());

async function save(options: Partial<DiagnosticsOptions> = {}) {
  const command = {
    type: 'command-end',
    command: 'gcloud container clusters list',
    exitCode: 0,
    seconds: 1.5,
  };
  const folder = folderWith({ commands: `${JSON.stringify(command)}\n{"type":"comm` });
  const result = await saveDiagnostics({
    ...cluster.ctx,
    folder: join(folder, 'new/out'),
    records: { cluster: async () => ({ name: 'it', masterAuth: { password: 'HIDDEN' } }) },
    commandLog: join(folder, 'commands'),
    ...options,
  });
  const files = Object.fromEntries(
    result.saved.map((file) => [file, readFileSync(join(result.folder, file), 'utf8')]),
  );
  return { ...result, files };
}

it('saves nodes, pods, events, logs and commands, and no secret', async () => {
  const base = '/api/v1/namespaces/default';
  await cluster.api.post(`${base}/secrets`, {
    metadata: { name: 'db' },
    stringData: { pin: 'HIDDEN-in-secret' },
  });
  // A simulated container prints its image, which is how these two get into a log.
  const containers = [
    { name: 'main', image: 'HIDDEN-in-secret' },
    { name: 'side', image: 'HIDDEN-in-env', env: [{ name: 'DB_PASSWORD', value: 'HIDDEN-in-env' }] },
  ];
  await cluster.api.post(`${base}/pods`, pod('crashing', { fate: 'crash', containers }));
  await eventually(async () =>
    expect((await cluster.api.get(`${base}/pods/crashing`)).status.phase).toBe('Running'),
  );

  const { files, failed } = await save();
  expect(failed).toEqual([]);
  expect(JSON.stringify(files)).not.toContain('HIDDEN');
  expect(files).toMatchObject({
    'cluster.json': expect.stringContaining('"name": "it"'),
    'nodes.json': expect.stringContaining('kubeletVersion'),
    'nodes.txt': expect.stringMatching(/main-1 +main .*Ready/),
    'pods.json': expect.stringContaining('DB_PASSWORD'),
    'pods.txt': expect.stringMatching(/default\/crashing .*main exited with code 1/),
    'events.txt': expect.stringMatching(/Warning +Pod default\/crashing +BackOff/),
    'pod-logs/default/crashing/main.previous.log': expect.stringContaining('started from ***'),
    'commands.txt': '   1.50s  exit 0  gcloud container clusters list\n',
  });
});

it("keeps an image whole that holds a Secret's user name, and saves custom resources", async () => {
  const base = '/api/v1/namespaces/default';
  const stringData = { username: 'postgres', password: 'HIDDEN-password' };
  await cluster.api.post(`${base}/secrets`, { metadata: { name: 'login' }, stringData });
  await cluster.api.post(`${base}/pods`, pod('db', { image: 'ghcr.io/example/postgresql' }));
  const unserved = definition('Retired');
  Object.assign(unserved.spec.versions[0], { served: false });
  for (const kind of [definition('Database'), definition('Unused'), unserved]) {
    await cluster.api.post('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', kind);
  }
  const database = {
    ...custom('Database', 'main'),
    spec: { owner: 'postgres', init: 'use HIDDEN-password' },
  };
  const databases = '/apis/example.test/v1/namespaces/default/databases';
  await eventually(async () => (await cluster.api.call('GET', databases)).status === 200);
  await cluster.api.post(databases, database);

  const { files, saved, failed } = await save();
  expect(failed.filter(({ part }) => part !== 'pod-logs')).toEqual([]);
  expect(files['pods.json']).toContain('"ghcr.io/example/postgresql"');
  expect(saved.filter((file) => file.includes('example.test'))).toEqual([
    'custom-resources/databases.example.test.json',
  ]);
  expect(JSON.parse(files['custom-resources/databases.example.test.json'])).toMatchObject([
    { metadata: { name: 'main' }, spec: { owner: 'postgres', init: 'use ***' } },
  ]);
});

it('saves the custom resources that the account may read, and names the rest', async () => {
  const rbac = '/apis/rbac.authorization.k8s.io/v1';
  const metadata = { name: 'some-kinds' };
  const rules = [
    { apiGroups: ['*'], resources: ['customresourcedefinitions', 'databases'], verbs: ['list'] },
  ];
  await cluster.api.post(`${rbac}/clusterroles`, { metadata, rules });
  await cluster.api.post(`${rbac}/clusterrolebindings`, {
    metadata,
    roleRef: { kind: 'ClusterRole', ...metadata },
    subjects: [{ kind: 'Group', name: 'system:authenticated' }],
  });
  const { kube } = await cluster.contextAs('guest');
  await eventually(async () => {
    const { saved, files } = await save({ kube });
    expect(saved).toContain('custom-resources/databases.example.test.json');
    expect(files['not-saved.txt']).toContain('unuseds.example.test is forbidden');
  });
});

it('goes on past the parts that fail', async () => {
  const { kube } = await cluster.contextAs('guest');
  const records = { operations: () => Promise.reject(new Error('no permission')), cluster: async () => ({}) };
  const { saved, failed, files } = await save({ kube, records, commandLog: '/no/such/file' });
  expect(failed.map(({ part }) => part).sort()).toEqual([
    'custom-resources',
    'events',
    'nodes',
    'operations',
    'pods',
  ]);
  expect(saved).toContain('cluster.json');
  expect(files['not-saved.txt']).toContain('operations: no permission');
});

it('gives up on a dead API after two probes', async () => {
  await cluster.plane.goDown();
  cluster.events.splice(0);
  const { saved, failed } = await save();
  expect(failed).toEqual([{ part: 'kubernetes', message: 'The Kubernetes API does not answer.' }]);
  expect(saved).toEqual(['cluster.json', 'commands.txt', 'not-saved.txt']);
  expect(cluster.events.filter(({ type }) => type === 'command-start')).toHaveLength(2);
});
