import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { serveCharts } from '../addons/chart-server.js';
import { custom, definition, pod } from '../addons/manifests.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

const BED = ['bed', '--location=us-east1-b'];

let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterAll(() => sandbox.stop());

async function succeed(args: string[], input?: string) {
  const { exitCode, stdout, stderr } = await sandbox.gketest(args, { input });
  expect(exitCode, String(stderr)).toBe(0);
  return JSON.parse(String(stdout));
}

const kubectl = (args: string[], input?: string) =>
  succeed(['kubectl', 'bed', '--', ...args, '--output=json'], input);

describe('one cluster', () => {
  it('comes up from the scylla preset, with its loader and provisioner on the database nodes', async () => {
    const { pools } = await succeed(['deploy', ...BED, '--preset=scylla', '--json']);
    expect(
      pools.map(({ name, machineType, readyNodes }) => `${name}: ${readyNodes} ${machineType}`).sort(),
    ).toEqual([
      'default-pool: 2 n2-standard-2',
      'loader: 1 e2-standard-4',
      'monitoring: 1 e2-medium',
      'scylla: 4 n2-standard-8',
    ]);
    const path = '/v1/projects/sandbox/locations/us-east1-b/clusters/bed/nodePools/scylla';
    expect((await sandbox.api('GET', path)).config).toMatchObject({
      imageType: 'UBUNTU_CONTAINERD',
      kubeletConfig: { cpuManagerPolicy: 'static' },
      localNvmeSsdBlockConfig: { localSsdCount: 2 },
      taints: [{ key: 'role', value: 'scylla-clusters', effect: 'NO_SCHEDULE' }],
    });
    const names = [
      'daemonset/gketest-bootstrap-scylla',
      'daemonset/local-volumes',
      'storageclass/scylladb-local-xfs',
    ];
    expect((await kubectl(['get', '--namespace=kube-system', ...names])).items).toMatchObject([
      { status: { numberReady: 4 } },
      { status: { numberReady: 4 } },
      { volumeBindingMode: 'WaitForFirstConsumer' },
    ]);
  });

  it('passes check, then fails it naming a stray pod and a tuning pod but not a database pod', async () => {
    expect(await succeed(['check', ...BED, '--json'])).toMatchObject({ ok: true, problems: [] });
    const placed = {
      nodeSelector: { 'cloud.google.com/gke-nodepool': 'scylla' },
      tolerations: [{ key: 'role', operator: 'Exists' }],
    };
    const items = [
      pod('member', placed, { 'scylla/cluster': 'db' }),
      pod('stray', placed),
      pod('tuner', placed, { 'app.kubernetes.io/name': 'scylla-node-config' }),
    ];
    await kubectl(['apply', '--filename=-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    await sandbox.gketest([
      'kubectl',
      'bed',
      '--',
      'wait',
      'pod',
      '--all',
      '--for=condition=Ready',
      '--timeout=120s',
    ]);
    const { exitCode, stdout } = await sandbox.gketest(['check', ...BED, '--json']);
    expect(exitCode).toBe(1);
    expect(JSON.parse(String(stdout)).problems).toMatchObject([
      { kind: 'pod-not-allowed', object: 'default/stray', message: expect.stringContaining('pool scylla') },
      { kind: 'pod-not-allowed', object: 'default/tuner' },
    ]);
  });

  it('gets the S3 store, cert-manager, the operator and Manager from scylla-manager, in that order', async () => {
    const { repo } = await serveCharts([
      ['cert-manager', 'v1.20.2', { 'templates/kind.yaml': JSON.stringify(definition('Issuer')) }],
      ['scylla-operator', 'v1.21.1', { 'templates/issuer.yaml': JSON.stringify(custom('Issuer', 'own')) }],
      ['scylla-manager', 'v1.21.1'],
    ]);
    const remote = ['cert-manager', 'scylla-operator', 'scylla-manager'];
    const sets = [
      ...remote.map((name) => `addons.${name}.repo=${repo}`),
      'addons.minio.values.image=example.test/s3:1',
    ];
    const args = [...BED, '--preset=scylla-manager', ...sets.map((set) => `--set=${set}`), '--json'];
    // Nothing may be left that points at the makers' repositories.
    const { addons } = await succeed(['validate', ...args.slice(1)]);
    expect(JSON.stringify(addons)).not.toContain('https://');
    await succeed(['deploy', ...args]);

    const created = (await sandbox.apiRequests('bed'))
      .filter(({ verb }) => verb !== 'get' && verb !== 'list')
      .flatMap(({ uri }) => /namespaces\/([^/]+)\/deployments/.exec(uri)?.[1] ?? []);
    expect([...new Set(created)]).toEqual(['minio', ...remote]);
    const { items } = await kubectl(['get', 'configmaps,deployments', '--all-namespaces']);
    const find = (kind: string, name: string) =>
      items.find(
        (item) => item.kind === kind && item.metadata.name === name && item.metadata.namespace === name,
      );
    expect(find('Deployment', 'minio').spec.template.spec.containers[0].image).toBe('example.test/s3:1');
    expect(JSON.parse(find('ConfigMap', 'cert-manager').data.values)).toMatchObject({
      crds: { enabled: true },
    });
    expect(JSON.parse(find('ConfigMap', 'scylla-manager').data.values).scylla.racks).toMatchObject([
      { members: 1, storage: { storageClassName: 'standard-rwo' } },
    ]);
  });

  it("has its diagnostics saved by logs, without the store's key or a token", async () => {
    const { folder, saved, failed } = await succeed(['logs', ...BED, '--out=artifacts', '--json']);
    expect(failed).toEqual([]);
    expect(saved).toEqual(
      expect.arrayContaining([
        'cluster.json',
        'operations.json',
        'nodes.txt',
        'events.txt',
        'pod-logs/default/stray/main.log',
      ]),
    );
    const read = (file: string) => readFileSync(join(folder, file), 'utf8');
    expect(read('commands.txt')).toMatch(/s {2}exit 0 {2}helm .*upgrade --install minio/);
    expect(read('pods.json')).toContain('gketest/bootstrap');
    expect(saved).toContain('custom-resources/issuers.example.test.json');
    const { data } = await kubectl(['get', 'secret', 'minio', '--namespace=minio']);
    const everything = saved.map(read).join();
    for (const secret of [atob(data.AWS_SECRET_ACCESS_KEY), sandbox.token, 'clusterCaCertificate']) {
      expect(everything).not.toContain(secret);
    }
  });
});
