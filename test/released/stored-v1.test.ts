// What format 1 stores, spelt out. These texts never change: a new format gets a file of its own.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { allowedPodsByPool, entriesOf, readRecord } from '../../src/addons/record.js';
import { kubectlInstaller } from '../../src/addons/sources/kubectl-step.js';
import { rateLimitOf } from '../../src/kube/cluster-folder.js';
import { removeCredentials } from '../../src/kube/credentials.js';
import { readKubeconfig } from '../../src/kube/kubeconfig/read.js';
import { installHelper } from '../../src/kube/token-cache.js';
import { accessOf, expiryOf, isGketests, runOf } from '../../src/model/labels.js';
import { packageFile } from '../../src/package-files.js';
import { processIdentity } from '../../src/process/liveness.js';
import { run } from '../../src/process/run.js';
import { startApiServer } from '../kube/support/api-server.js';
import { scriptGcloud } from '../kube/support/scripted-gcloud.js';
import { REF, testSite } from '../kube/support/site.js';

async function storedHome() {
  const [site, api] = await Promise.all([testSite(), startApiServer()]);
  const gcloud = scriptGcloud(site);
  const folder = join(site.home, 'clusters/proj_us-east1-b_ci');
  const merged = join(site.folder, 'merged');
  const store = (path, value) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify(value));
  };
  const { server, caCertificate } = api;
  const name = 'gke_proj_us-east1-b_ci';
  const exec = {
    apiVersion: 'client.authentication.k8s.io/v1',
    command: '/bin/sh',
    args: [join(site.home, 'credential-helper-v1.sh')],
    interactiveMode: 'Never',
  };
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': caCertificate } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    users: [{ name, user: { exec } }],
    'current-context': name,
  };
  store(merged, kubeconfig);
  store(join(folder, 'kubeconfig'), kubeconfig);
  store(join(folder, 'slot.json'), { version: 1, next: 1798190000000 });
  store(join(folder, 'cluster.json'), {
    version: 1,
    server,
    caCertificate,
    rateLimit: { callsPerSecond: 2, queueSize: 7, stableProbes: 3 },
    mergedInto: [merged],
  });
  installHelper(site);
  const gketestKubectl = (...flags) =>
    run(
      [
        ...[process.execPath, packageFile('bin', 'gketest.js'), 'kubectl', 'ci', '--project=proj', ...flags],
        ...['--', 'get', '--raw', '/stored'],
      ],
      { env: { ...site.env, GKETEST_HOME: site.home }, cwd: site.folder },
    );
  return { site, api, gcloud, folder, merged, store, gketestKubectl };
}

test('a kubeconfig entry and a cluster folder are used as they are, with no call to GKE', async () => {
  const { site, api, gcloud, merged, gketestKubectl } = await storedHome();
  await run(['kubectl', `--kubeconfig=${merged}`, 'get', '--raw', '/stored'], site);
  expect(await gketestKubectl()).toMatchObject({ exitCode: 0 });
  expect(api.requests.filter(({ path }) => path === '/stored').map(({ token }) => token)).toEqual([
    'token-1',
    'token-1',
  ]);
  expect(gcloud.calls()).toEqual([expect.stringContaining('config-helper')]);
  expect(rateLimitOf(site, REF)).toEqual({ callsPerSecond: 2, queueSize: 7, stableProbes: 3 });
});

test('a pause holds calls', async () => {
  const { api, folder, store, gketestKubectl } = await storedHome();
  const { pid, started } = processIdentity();
  store(join(folder, 'pauses/a.json'), { version: 1, pid, started, reason: 'resizing db' });
  expect(await gketestKubectl('--timeout=2s')).toMatchObject({
    exitCode: 12,
    stderr: expect.stringContaining('resizing db'),
  });
  expect(api.requests).toEqual([]);
});

test('removal finds the folder, and the file that it was merged into', async () => {
  const { site, folder, merged } = await storedHome();
  await removeCredentials(site, REF, site.env.KUBECONFIG);
  expect(readKubeconfig(merged).config).toMatchObject({ clusters: [], contexts: [], users: [] });
  expect(existsSync(folder)).toBe(false);
});

test("a cluster's labels", () => {
  const resourceLabels = {
    'gketest-format': '1',
    'gketest-expires': '1799172000',
    'gketest-owner': 'ci',
    'gketest-run': '3f2a9c0d1e4b5a67',
    'gketest-endpoint': 'dns',
    'gketest-wait-for': 'api',
  };
  expect([isGketests, expiryOf, runOf, accessOf].map((read) => read({ resourceLabels }))).toEqual([
    true,
    1799172000,
    '3f2a9c0d1e4b5a67',
    { endpoint: 'dns', waitFor: 'api' },
  ]);
});

test('the record in kube-system still vouches for a step, which is then not run again', async () => {
  const data = {
    'addon.team':
      '{"format":1,"digest":"aa2ca5233c07231790dd5e7dabf63ed7777fd9f7185cc6bd018fab3a129d47ae",' +
      '"objects":[{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"team"}}]}',
    'allowed-pods.db': '{"format":1,"allowedPods":[{"app":"agent"},"scylla/cluster"]}',
  };
  const stored = { '/api/v1/namespaces/kube-system/configmaps/gketest': { data } };
  const record = await readRecord({ kube: { get: async (path) => stored[path] } });
  const { digest } = await kubectlInstaller('team', { kubectl: ['create', 'namespace', 'team'] });
  expect(entriesOf(record, 'addon')).toEqual([
    ['team', { digest, objects: [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team' } }] }],
  ]);
  expect([...allowedPodsByPool(record)]).toEqual([['db', [{ app: 'agent' }, 'scylla/cluster']]]);
});
