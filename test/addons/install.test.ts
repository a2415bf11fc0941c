import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { checkWorkloads } from '../../src/addons/sources/preflight.js';
import type { Config } from '../../src/config/types.js';
import { gate, sleep } from '../../src/process/wait.js';
import { eventually } from '../support/eventually.js';
import { chartFiles, serveCharts } from './chart-server.js';
import { configWith, node, startCluster, type TestCluster } from './cluster.js';
import { folderWith, writeFiles } from './files.js';
import { serveOverHttps } from './https-server.js';
import { configMap, custom, definition, deployment, documents, job } from './manifests.js';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster(['main-1', 'db-1', 'db-2']);
});
beforeEach(() => void cluster.events.splice(0));
afterAll(() => cluster.stop());

const install: TestCluster['install'] = (...args) => cluster.install(...args);
const failureOf = (work: Promise<unknown>) =>
  work.then(
    () => expect.unreachable(),
    (error) => error,
  );
const plan = (config: Config) => cluster.plan(config);
const manifest = (...objects: object[]) =>
  join(folderWith({ 'all.yaml': documents(...objects) }), 'all.yaml');
const mapPath = (name: string, namespace = 'default') => `/api/v1/namespaces/${namespace}/configmaps/${name}`;
const dataOf = async (name: string, namespace?: string) =>
  (await cluster.api.get(mapPath(name, namespace))).data;
const told = (text: string) => eventually(() => expect(JSON.stringify(cluster.events)).toContain(text));

async function writesDuring(work: () => Promise<unknown>) {
  const before = (await cluster.plane.requests()).length;
  await work();
  // Asking who one is takes a POST, but stores nothing.
  const isRead = ({ verb, uri }) => ['get', 'list'].includes(verb) || uri.endsWith('/selfsubjectreviews');
  return (await cluster.plane.requests()).slice(before).filter((request) => !isRead(request));
}

describe('manifests', () => {
  it('applies a file, a folder and a kustomization; again, writes nothing but what was deleted', async () => {
    const folder = folderWith({
      'one, only.yaml': documents(deployment('web'), configMap('elsewhere', {}, 'kube-public')),
      'tree/a.yml': configMap('in-folder', { big: 'x'.repeat(300_000) }, 'made-later'),
      'tree/deep/z.json': { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'made-later' } },
      'tree/README.md': 'Not a manifest.',
      'base/kustomization.yaml': { resources: ['map.yaml'] },
      'base/map.yaml': configMap('map', { from: 'base' }),
      'overlay/kustomization.yaml': { resources: ['../base'], namePrefix: 'overlay-' },
    });
    const config = configWith({
      file: { manifest: join(folder, 'one, only.yaml'), namespace: 'shop' },
      tree: { manifest: join(folder, 'tree') },
      overlay: { manifest: join(folder, 'overlay') },
    });
    await install(config);
    expect(
      (await cluster.api.get('/apis/apps/v1/namespaces/shop/deployments/web')).status.availableReplicas,
    ).toBe(1);
    expect((await dataOf('in-folder', 'made-later')).big).toHaveLength(300_000);
    expect(await plan(config)).toEqual([]);
    expect(await writesDuring(() => install(config))).toEqual([]);

    await cluster.api.delete(mapPath('elsewhere', 'kube-public'));
    writeFiles(folder, { 'base/map.yaml': configMap('map', { from: 'a new base' }) });
    expect(await plan(config)).toEqual(['Install add-on file', 'Install add-on overlay']);
    await install(config);
    expect((await cluster.api.call('GET', mapPath('elsewhere', 'kube-public'))).status).toBe(200);
    expect(await dataOf('overlay-map')).toEqual({ from: 'a new base' });
  });

  it('waits for a kind that is not registered yet, and brings back a deleted definition', async () => {
    const gadget = { manifest: manifest(custom('Gadget', 'g')) };
    const waiting = install(configWith({ gadget }));
    await told('kind Gadget is not registered');
    const kinds = { manifest: manifest(definition('Gadget')) };
    await install(configWith({ kinds }));
    await waiting;

    const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.example.test';
    await cluster.api.delete(path);
    await eventually(async () => expect((await cluster.api.call('GET', path)).status).toBe(404));
    await install(configWith({ kinds, gadget: { ...gadget, after: ['kinds'] } }));
    expect(await cluster.api.get('/apis/example.test/v1/namespaces/default/gadgets/g')).toMatchObject({
      kind: 'Gadget',
    });
  });

  it('waits for a webhook that is not serving yet', async () => {
    // This control plane calls no webhooks, so a policy refuses in the words that it would use for one.
    const admission = '/apis/admissionregistration.k8s.io/v1/validatingadmission';
    const message = 'failed calling webhook "late.example.test": no endpoints available for service "late"';
    const matchConstraints = {
      resourceRules: [
        { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] },
      ],
      objectSelector: { matchLabels: { hooked: 'yes' } },
    };
    const metadata = { name: 'late' };
    await cluster.api.post(`${admission}policies`, {
      metadata,
      spec: { matchConstraints, validations: [{ expression: 'false', message }] },
    });
    await cluster.api.post(`${admission}policybindings`, {
      metadata,
      spec: { policyName: 'late', validationActions: ['Deny'] },
    });
    const hooked = { ...configMap('', { a: 'b' }), metadata: { name: 'hooked', labels: { hooked: 'yes' } } };
    await eventually(async () =>
      expect((await cluster.api.call('POST', `${mapPath('')}?dryRun=All`, hooked)).status).toBe(422),
    );
    const waiting = install(configWith({ hooked: { manifest: manifest(hooked) } }));
    await told('webhook late.example.test is not serving');
    await cluster.api.delete(`${admission}policybindings/late`);
    await waiting;
    expect(await dataOf('hooked')).toEqual({ a: 'b' });
  });

  it('holds back only what comes after an add-on that is not ready, and starts its clock with the nodes', async () => {
    const slow = deployment('slow', {
      nodeSelector: { 'cloud.google.com/gke-nodepool': 'late' },
      tolerations: [{ operator: 'Exists' }],
    });
    const config = configWith({
      second: { manifest: manifest(configMap('second')), after: ['slow'] },
      slow: { manifest: manifest(slow), timeout: '1s' },
      apart: { manifest: manifest(configMap('apart', { a: 'b' })) },
    });
    const nodes = gate();
    const installing = install(config, { nodesReady: nodes.opened });
    await told('Deployment default/slow (0 of 1 pods ready)');
    await eventually(() => dataOf('apart'));
    await sleep(1500);
    expect((await cluster.api.call('GET', mapPath('second'))).status).toBe(404);
    await cluster.plane.addMachines([node('late-1')]);
    await eventually(async () => (await cluster.api.call('GET', mapPath('second'))).status === 200);
    nodes.open();
    await installing;
    expect((await cluster.api.call('GET', mapPath('second'))).status).toBe(200);
  });

  it('shows pods and events on a timeout, skips what comes after, and can go back to the last config', async () => {
    const good = configWith({ app: { manifest: manifest(deployment('app')) } });
    await install(good);
    const broken = configWith({
      app: { manifest: manifest(deployment('app', { image: 'example.test/does-not-exist' })), timeout: '1s' },
      never: { manifest: manifest(configMap('never')), after: ['app'] },
    });
    cluster.events.splice(0);
    const stuck = told('Deployment default/app (').then(() =>
      eventually(async () =>
        expect(JSON.stringify(await cluster.api.get('/api/v1/pods'))).toContain('ImagePullBackOff'),
      ),
    );
    const error = await failureOf(install(broken, { nodesReady: stuck }));
    expect(error).toMatchObject({ code: 'timeout', hint: expect.stringContaining('addons.app.timeout') });
    expect(error.message).toMatch(
      /add-on app: Deployment default\/app[\s\S]*Pods:\n {2}default\/app-.*ImagePullBackOff/,
    );
    expect(error.message).toMatch(/Events:[\s\S]*Failed to pull image/);
    expect((await cluster.api.call('GET', mapPath('never'))).status).toBe(404);
    expect(await plan(good)).toEqual(['Install add-on app']);
  });

  it('fails at once on a failed Job with its output, and runs a corrected one', async () => {
    const error = await failureOf(
      install(configWith({ seed: { manifest: manifest(job('seed', { fate: 'crash' })) } })),
    );
    expect(error.code).toBe('failed');
    expect(error.message).toMatch(
      /add-on seed. Job default\/seed failed[\s\S]*Output of main[\s\S]*exited with code 1/,
    );
    await install(configWith({ seed: { manifest: manifest(job('seed')) } }));
    expect((await cluster.api.get('/apis/batch/v1/namespaces/default/jobs/seed')).status.succeeded).toBe(1);
  });
});

describe('kubectl steps', () => {
  it('repeats a step only when it has changed or what it made is gone', async () => {
    const create = (value: string) => ({
      kubectl: ['create', 'configmap', 'made', `--from-literal=pin=${value}`],
      namespace: 'steps',
    });
    const note = {
      kubectl: ['annotate', 'configmap', 'made', 'team=storage'],
      namespace: 'steps',
      after: ['create'],
    };
    const config = configWith({ create: create('hunter2'), note });
    await install(config);
    expect((await cluster.api.get(mapPath('made', 'steps'))).metadata.annotations).toEqual({
      team: 'storage',
    });
    expect(JSON.stringify(cluster.events)).not.toContain('hunter2');
    expect(await writesDuring(() => install(config))).toEqual([]);

    const error = await failureOf(install(configWith({ create: create('other') })));
    expect(error).toMatchObject({
      message: expect.stringContaining('already exists'),
      hint: expect.stringContaining('Delete'),
    });
    await cluster.api.delete(mapPath('made', 'steps'));
    await install(config);
    expect(await dataOf('made', 'steps')).toEqual({ pin: 'hunter2' });
  });

  it('accepts what an interrupted run created but did not note', async () => {
    await cluster.api.post(mapPath(''), configMap('orphan'));
    const config = configWith({ orphan: { kubectl: ['create', 'configmap', 'orphan'] } });
    await install(config);
    await told('already there');
    expect(await plan(config)).toEqual([]);
  });
});

describe('charts', () => {
  it('installs local, repository and OCI charts with their values, and leaves them alone the next time', async () => {
    const { repo, registry, state } = await serveCharts([
      ['shop', '1.0.0'],
      ['shop', '2.0.0'],
    ]);
    state.failNext = 1;
    const values = { password: 'not-in-arguments', list: [1, 'a,b=c'] };
    const local = { chart: folderWith(chartFiles('local', '0.1.0')), values };
    const config = configWith({
      local,
      pinned: { chart: 'shop', repo, version: '1.0.0', namespace: 'charts' },
      oci: { chart: `${registry}/shop`, version: '2.0.0', namespace: 'charts' },
    });
    await install(config);
    expect(JSON.parse((await dataOf('local')).values)).toEqual(values);
    expect((await dataOf('pinned', 'charts')).version).toBe('1.0.0');
    expect((await dataOf('oci', 'charts')).version).toBe('2.0.0');
    expect(JSON.stringify(cluster.events)).not.toContain('not-in-arguments');
    expect(existsSync(join(cluster.ctx.env.HOME as string, '.config/helm/repositories.yaml'))).toBe(false);

    const { requests } = state;
    expect(await writesDuring(() => install(config))).toEqual([]);
    expect(state.requests).toBe(requests);

    await cluster.api.delete(mapPath('pinned', 'charts'));
    await cluster.api.patch(mapPath('local'), { data: { values: 'edited by hand' } });
    await install(configWith({ ...config.addons, local: { chart: local.chart } }));
    expect((await dataOf('pinned', 'charts')).version).toBe('1.0.0');
    expect((await dataOf('local')).values).toBe('{}');
  });

  it('says so when the repository lacks the version', async () => {
    const { repo } = await serveCharts([['shop', '1.0.0']]);
    const error = await failureOf(install(configWith({ absent: { chart: 'shop', repo, version: '9.9.9' } })));
    expect(error.message).toMatch(/Chart shop could not be fetched.*9\.9\.9/);
  });

  it('resumes a release that a killed helm left pending', async () => {
    const hook = job('{{ .Release.Name }}-hook', { fate: '{{ .Values.fate }}' });
    Object.assign(hook.metadata, { annotations: { 'helm.sh/hook': 'post-install' } });
    const chart = folderWith(chartFiles('hooked', '1.0.0', { 'templates/hook.yaml': JSON.stringify(hook) }));
    const hookPath = '/apis/batch/v1/namespaces/default/jobs/stuck-hook';
    const stop = new AbortController();
    const first = failureOf(
      install(configWith({ stuck: { chart, values: { fate: 'running' } } }), {
        signal: stop.signal,
      }),
    );
    await eventually(() => cluster.api.get(hookPath));
    stop.abort();
    await first;
    // A helm that gets SIGTERM marks its release failed; one that is killed cannot.
    const secret = '/api/v1/namespaces/default/secrets/sh.helm.release.v1.stuck.v1';
    await cluster.api.patch(secret, { metadata: { labels: { status: 'pending-install', modifiedAt: '1' } } });

    await install(configWith({ stuck: { chart, values: { fate: 'fine' } } }));
    await told('left pending');
    expect((await cluster.api.get(secret)).metadata.labels.status).toBe('deployed');
    expect((await cluster.api.get(hookPath)).status.succeeded).toBe(1);
  });
});

describe('bootstrap', () => {
  const loaderPath = (pool: string) =>
    `/apis/apps/v1/namespaces/kube-system/daemonsets/gketest-bootstrap-${pool}`;
  const loaderPods = async (pool: string) =>
    (await cluster.api.get(`/api/v1/namespaces/kube-system/pods?labelSelector=gketest/bootstrap=${pool}`))
      .items;

  it('runs on every node of its pool, later ones too; a change rolls out and a removal ends it', async () => {
    const folder = folderWith({ 'bootstrap.sh': 'echo one', blob: randomBytes(1_030_000) });
    const config = configWith(undefined, { db: { bootstrap: folder } });
    await install(config);
    const nodesOf = async () => (await loaderPods('db')).map(({ spec }) => spec.nodeName).sort();
    expect(await nodesOf()).toEqual(['db-1', 'db-2']);
    await cluster.plane.addMachines([node('db-3')]);
    await eventually(async () => expect(await nodesOf()).toContain('db-3'));
    expect(await writesDuring(() => install(config))).toEqual([]);

    const commands = async () =>
      (await loaderPods('db')).map(({ spec }) => spec.initContainers[0].command.join());
    const [before] = await commands();
    writeFiles(folder, { 'bootstrap.sh': 'echo two' });
    await install(config);
    expect(await commands()).not.toContain(before);

    expect(await plan(configWith())).toEqual([]);
    const without = configWith(undefined, { db: { nodes: 3 } });
    expect(await plan(without)).toEqual([
      expect.stringContaining('Remove the bootstrap of pool db'),
      'Forget the bootstrap of pool db',
    ]);
    await install(without);
    expect((await cluster.api.call('GET', loaderPath('db'))).status).toBe(404);
    expect(await plan(without)).toEqual([]);
  });

  it('shows the output of a script that keeps failing, and gives it a fresh start next time', async () => {
    // No kubelet answers on a node that is not Ready, which leaves the pod's status to this test.
    await cluster.plane.addMachines([node('bad-1', { readyAfterMs: 3_600_000 })]);
    const config = configWith(undefined, { bad: { bootstrap: folderWith({ 'tune.sh': 'exit 7' }) } });
    const nodes = gate();
    const failure = failureOf(install(config, { nodesReady: nodes.opened }));
    await eventually(() =>
      expect(JSON.stringify(cluster.events)).toMatch(/"command-end[^}]*bootstrap%3Dbad/),
    );
    const { name } = await eventually(async () => (await loaderPods('bad'))[0].metadata);
    const lastState = {
      terminated: { exitCode: 7, message: 'no such disk\ntune.sh failed with exit code 7.' },
    };
    const state = { waiting: { reason: 'CrashLoopBackOff' } };
    const status = {
      name: 'bootstrap',
      image: 'i',
      imageID: '',
      ready: false,
      restartCount: 3,
      state,
      lastState,
    };
    const podPath = `/api/v1/namespaces/kube-system/pods/${name}`;
    await cluster.api.patch(`${podPath}/status`, { status: { initContainerStatuses: [status] } });
    nodes.open();
    expect((await failure).message).toMatch(
      /pool bad. The script keeps failing on node bad-1[\s\S]*no such disk/,
    );

    const stop = new AbortController();
    const again = failureOf(install(config, { signal: stop.signal }));
    await eventually(async () => expect((await cluster.api.call('GET', podPath)).status).toBe(404));
    stop.abort();
    await again;
    expect(await plan(configWith(undefined, { bad: { nodes: 1 } }))).toEqual([
      expect.stringContaining('Remove'),
      'Forget the bootstrap of pool bad',
    ]);
  });
});

describe('the record', () => {
  it('has a namespace of its own on Autopilot', async () => {
    const ctx = { autopilot: true };
    const config = configWith({ piloted: { manifest: manifest(configMap('piloted')) } });
    const writes = await writesDuring(() => install(config, ctx));
    expect(writes.filter(({ uri }) => uri.includes('kube-system'))).toEqual([]);
    expect(await dataOf('gketest', 'gketest-system')).toHaveProperty(['addon.piloted']);
    expect(await writesDuring(() => install(config, ctx))).toEqual([]);
  });

  it('finds a step up to date from another checkout', async () => {
    const step = () => configWith({ moved: { kubectl: ['create', '-f', manifest(configMap('moved'))] } });
    await install(step());
    expect(await plan(step())).toEqual([]);
  });
});

describe('wait: false', () => {
  it('goes on past an add-on that is not ready, on the next deploy too', async () => {
    const config = configWith({
      lazy: { manifest: manifest(deployment('lazy', { fate: 'unready' })), wait: false },
      eager: { manifest: manifest(configMap('eager', { a: 'b' })), after: ['lazy'] },
    });
    await install(config);
    expect(await dataOf('eager')).toEqual({ a: 'b' });
    expect(await writesDuring(() => install(config))).toEqual([]);
    await cluster.api.delete('/apis/apps/v1/namespaces/default/deployments/lazy');
  });
});

describe('valuesFiles', () => {
  it('are laid in order under values, and a change to one is applied', async () => {
    const folder = folderWith({
      'a, first.yaml': 'a: 1\nb: 1\nc: 1',
      'second.yaml': '\uFEFFb: 2\r\nc: 2\r\n',
    });
    const valuesFiles = [join(folder, 'a, first.yaml'), join(folder, 'second.yaml')];
    const chart = folderWith(chartFiles('filed', '1.0.0'));
    const config = configWith({ filed: { chart, valuesFiles, values: { c: 3 } } });
    await install(config);
    expect(JSON.parse((await dataOf('filed')).values)).toEqual({ a: 1, b: 2, c: 3 });
    expect(await plan(config)).toEqual([]);
    writeFiles(folder, { 'second.yaml': '# nothing' });
    await install(config);
    expect(JSON.parse((await dataOf('filed')).values)).toEqual({ a: 1, b: 1, c: 3 });
  });
});

describe("a manifest's URL", () => {
  it('is applied, and again once it gives something else', async () => {
    const files = { '/all.yaml': documents(configMap('fetched', { from: 'the web' })) };
    const { url, trust } = await serveOverHttps(files);
    const ctx = { env: trust };
    const config = configWith({ fetched: { manifest: `${url}/all.yaml` } });
    await install(config, ctx);
    expect(await dataOf('fetched')).toEqual({ from: 'the web' });
    files['/all.yaml'] = documents(configMap('fetched', { from: 'a new release' }));
    await install(config, ctx);
    expect(await dataOf('fetched')).toEqual({ from: 'a new release' });
  });

  it('is refused if it is missing or its server is not trusted, without its password', async () => {
    const { url, trust } = await serveOverHttps({});
    const config = configWith({ gone: { manifest: `${url.replace('//', '//ci:HIDDEN@')}/gone.yaml` } });
    const missing = await failureOf(install(config, { env: trust }));
    expect(missing.message).toMatch(/add-on gone cannot be read.*404/);
    expect(missing.message + JSON.stringify(cluster.events)).not.toContain('HIDDEN');
    expect((await failureOf(install(config))).message).toContain('certificate');
  });
});

describe('before anything is created', () => {
  const check = (config: Config, env = cluster.ctx.env) => checkWorkloads(config, { env });

  it.each([
    ['a: [', /add-on bad cannot be read.*line 1/],
    ['# nothing yet', /holds no objects/],
    ['name: no kind', /'Kind' is missing/],
    ['{"apiVersion": "v1", "kind": "Pod"}', /a Pod with no name/],
  ])('refuses the manifest %s', async (text, message) => {
    const error = await failureOf(check(configWith({ bad: { manifest: folderWith({ 'a.yaml': text }) } })));
    expect(error).toMatchObject({ code: 'bad-input', message: expect.stringMatching(message) });
  });

  it('asks for helm only when there is a chart', async () => {
    const env = { PATH: folderWith() };
    await check(configWith(undefined, { db: { bootstrap: folderWith({ 'a.sh': 'true' }) } }), env);
    const chart = folderWith(chartFiles('a', '1.0.0'));
    expect(await failureOf(check(configWith({ a: { chart } }), env))).toMatchObject({
      code: 'environment',
      message: expect.stringContaining('helm'),
    });
  });

  it.each([
    ['a: 1\npassword: [HIDDEN', /values file .* line \d: [^\n]*$/],
    ['- a', /is not a map/],
  ])('refuses the values file %j', async (text, message) => {
    const chart = folderWith({ ...chartFiles('a', '1.0.0'), 'mine.yaml': text });
    await expect(
      check(configWith({ a: { chart, valuesFiles: [join(chart, 'mine.yaml')] } })),
    ).rejects.toThrow(message);
  });

  it('refuses a folder that is no chart', async () => {
    await expect(check(configWith({ a: { chart: folderWith({ 'a.yaml': '' }) } }))).rejects.toThrow(
      'has no Chart.yaml',
    );
  });
});

describe('on a cluster that will not have it', () => {
  it('names what the account may not do', async () => {
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' };
    const binding = {
      apiVersion: `${roleRef.apiGroup}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name: 'b' },
      roleRef,
    };
    const error = await failureOf(
      install(configWith({ rbac: { manifest: manifest(binding) } }), { account: 'developer' }),
    );
    expect(error).toMatchObject({
      code: 'environment',
      hint: expect.stringContaining('roles/container.admin'),
    });
    expect(error.message).toMatch(/may not install add-on rbac.*clusterrolebindings/);
  });

  it('needs no right at all for a config without add-ons', async () => {
    await expect(install(configWith(), { account: 'guest' })).resolves.toBeUndefined();
  });

  it('waits out an API that goes away', async () => {
    const config = configWith({ patient: { manifest: manifest(configMap('patient', { a: 'b' })) } });
    await cluster.plane.goDown();
    const installing = install(config);
    await told('"exitCode":1');
    await cluster.plane.comeUp();
    await installing;
    expect(await dataOf('patient')).toEqual({ a: 'b' });
  });
});
