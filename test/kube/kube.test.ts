import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { clusterFolder } from '../../src/kube/cluster-folder.js';
import { checkToken, writeCredentials } from '../../src/kube/credentials.js';
import { Kube } from '../../src/kube/kube.js';
import { run } from '../../src/process/run.js';
import { sleep } from '../../src/process/wait.js';
import { eventually } from '../support/eventually.js';
import { startApiServer } from './support/api-server.js';
import { scriptGcloud } from './support/scripted-gcloud.js';
import { REF, testSite } from './support/site.js';

const raw = (path: string): string[] => ['get', '--raw', path];
const POST = ['create', '--raw', '/things', '-f', '-'];

async function setUp() {
  const [site, api] = await Promise.all([testSite(), startApiServer()]);
  const gcloud = scriptGcloud(site);
  await writeCredentials(site, REF, { ...api, rateLimit: { callsPerSecond: 100, stableProbes: 2 } });
  const paths = (): string[] => api.requests.map(({ path }) => path);
  const ended = (): number => site.events.filter(({ type }) => type === 'command-end').length;
  return { site, api, gcloud, paths, ended, kube: new Kube(site, REF) };
}

describe("gketest's own calls", () => {
  test('a read outlasts a 429 and a 503', async () => {
    const { api, kube } = await setUp();
    api.replies.push(429, 503);
    expect(await kube.get('/things', {})).toEqual({ ok: true });
    expect(api.requests).toHaveLength(3);
  });

  test('a read outlasts the 403 of a server that has just come back, and no other', async () => {
    const { api, kube } = await setUp();
    api.replies.push(403);
    await expect(kube.get('/things', {})).rejects.toMatchObject({ kind: 'forbidden' });
    api.replies.push('cut');
    await expect(kube.kubectl(POST, { input: '{}' })).rejects.toMatchObject({ kind: 'unreachable' });
    api.replies.push(403);
    expect(await kube.get('/things', { once: true })).toEqual({ ok: true });
  });

  test('a 401 is retried once, with a new token', async () => {
    const { api, kube } = await setUp();
    api.replies.push(401, 401);
    await expect(kube.get('/things', {})).rejects.toMatchObject({
      kind: 'unauthorized',
      code: 'environment',
    });
    expect(api.requests.map(({ token }) => token)).toEqual(['token-1', 'token-2']);
  });

  test.each([
    [403, 'forbidden'],
    [404, 'not-found'],
    [409, 'conflict'],
    [500, 'transient'],
    ['cut', 'unreachable'],
  ] as const)('a change that met %s is %s, and is not sent again', async (reply, kind) => {
    const { api, kube } = await setUp();
    api.replies.push(reply);
    const message = expect.stringContaining('create --raw /things');
    await expect(kube.kubectl(POST, { input: '{}' })).rejects.toMatchObject({ kind, message });
    expect(api.requests).toHaveLength(1);
  });

  test("a lost login ends a wait at once, with gcloud's words", async () => {
    const { site, gcloud, kube } = await setUp();
    writeFileSync(gcloud.file('error'), 'ERROR: Reauthentication failed.');
    const message = expect.stringContaining('Reauthentication failed');
    await expect(kube.waitUntilStable({})).rejects.toMatchObject({ code: 'environment', message });
    await expect(checkToken(site)).rejects.toMatchObject({ code: 'environment', message });
  });

  test("a token that is refused when the login is gone gives gcloud's reason to every kind of call", async () => {
    const { site, api, gcloud, kube } = await setUp();
    await checkToken(site);
    writeFileSync(gcloud.file('error'), 'ERROR: invalid_grant');
    api.replies.push(401, 401, 401);
    const lost = { kind: 'login', code: 'environment', message: expect.stringContaining('invalid_grant') };
    await expect(kube.get('/things', {})).rejects.toMatchObject(lost);
    await expect(kube.probe()).rejects.toMatchObject(lost);
    expect(kube.errorOf(await kube.userCall('kubectl', raw('/things')))).toMatchObject(lost);
  });

  test('a token source that is away fails no check, and a change outlasts it and arrives once', async () => {
    const { site, api, gcloud, kube, ended } = await setUp();
    writeFileSync(
      gcloud.file('error'),
      'There was a problem refreshing your current auth tokens: upstream connect error',
    );
    await checkToken(site);
    expect(await kube.whyNotReady()).toContain('upstream connect error');
    const change = kube.kubectl(POST, { input: '{}' });
    await eventually(() => ended() > 1);
    rmSync(gcloud.file('error'));
    await change;
    expect(api.requests).toHaveLength(1);
  });

  test('an API that is not reached is named by its address, although kubectl leaves it out', async () => {
    const { api, kube } = await setUp();
    const stderr = 'Unable to connect to the server: context deadline exceeded\n';
    const { reason } = kube.errorOf({ command: 'kubectl', exitCode: 1, timedOut: false, stdout: '', stderr });
    expect(reason).toBe(`${stderr.trim()} (${api.server})`);
    api.close();
    expect(await kube.whyNotReady()).toContain(`${new URL(api.server).host} was refused`);
  });

  test('a stable API takes four times as many good probes once one has failed', async () => {
    const { api, kube } = await setUp();
    await kube.waitUntilStable({});
    expect(api.requests).toHaveLength(2);
    api.replies.push(200, 500);
    await kube.waitUntilStable({});
    expect(api.requests).toHaveLength(2 + 2 + 8);
  });
});

describe("the user's calls", () => {
  test('one that could not connect is sent again, and arrives once', async () => {
    const { api, kube, ended } = await setUp();
    api.close();
    const call = kube.userCall('kubectl', POST, { input: '{}' });
    await eventually(() => ended() > 0);
    api.reopen();
    expect(await call).toMatchObject({ exitCode: 0 });
    expect(api.requests).toHaveLength(1);
  });

  test.each(['cut', 503, 401] as const)('one that met %s is not', async (reply) => {
    const { api, kube } = await setUp();
    api.replies.push(reply);
    expect(await kube.userCall('kubectl', POST, { input: '{}' })).toMatchObject({ exitCode: 1 });
    await kube.userCall('kubectl', raw('/next'));
    expect(api.requests.map(({ token }) => token)).toEqual([
      'token-1',
      reply === 401 ? 'token-2' : 'token-1',
    ]);
  });

  test('neither the environment nor a switch of context sends them to another cluster', async () => {
    const [{ site, api, kube }, other] = await Promise.all([setUp(), startApiServer()]);
    for (const change of [
      ['set-cluster', 'other', `--server=${other.server}`, '--insecure-skip-tls-verify'],
      ['set-context', 'other', '--cluster=other'],
      ['use-context', 'other'],
    ]) {
      await run(['kubectl', 'config', ...change], { env: { ...site.env, KUBECONFIG: kube.kubeconfig } });
    }
    Object.assign(site.env, { HELM_KUBEAPISERVER: other.server, HELM_KUBECONTEXT: 'other' });
    await kube.userCall('kubectl', raw('/things'));
    await kube.userCall('helm', ['list']);
    expect(api.requests.length).toBeGreaterThan(1);
    expect(other.requests).toEqual([]);
  });
});

describe('a pause', () => {
  test("holds the user's calls until the API is stable, but not gketest's or its callback's", async () => {
    const { site, kube, paths } = await setUp();
    const pause = kube.pause('resize of db', async () => {
      await eventually(() => site.events.length > 0);
      await kube.userCall('kubectl', raw('/callback'));
      await outside;
    });
    const held = new Kube(site, REF).userCall('kubectl', raw('/held'));
    const outside = kube.get('/own', {}).then(() => kube.userCall('kubectl', raw('/jump'), { queue: false }));
    await Promise.all([pause, held]);
    expect(paths().slice(0, 3).sort()).toEqual(['/callback', '/jump', '/own']);
    expect(paths().slice(3)).toEqual(['/readyz', '/readyz', '/held']);
    expect(site.events).toContainEqual(
      expect.objectContaining({ type: 'step-start', description: expect.stringContaining('resize of db') }),
    );
  });

  test('also holds a call that was already waiting for its slot', async () => {
    const { site, kube, paths } = await setUp();
    const slot = join(clusterFolder(site, REF), 'slot.json');
    // Another process is taking a slot, and is slow about it.
    writeFileSync(`${slot}.lock`, '');
    const held = kube.userCall('kubectl', raw('/held'));
    await sleep(100);
    const work = async (): Promise<string[]> => {
      await eventually(() => site.events.some(({ type }) => type === 'step-start'));
      return paths();
    };
    expect(await kube.pause('upgrade', work, { settle: false })).toEqual([]);
    expect(await held).toMatchObject({ exitCode: 0 });
  });

  test('a held call obeys its timeout and says what held it, wherever it stood in line', async () => {
    const { kube, paths } = await setUp();
    let second: unknown;
    const pause = kube.pause('upgrade', () => eventually(() => second), { settle: false });
    const first = kube.userCall('kubectl', raw('/first'));
    second = await kube.userCall('kubectl', raw('/second'), { timeoutMs: 200 }).catch((error) => error);
    await Promise.all([pause, first]);
    expect(second).toMatchObject({ code: 'timeout', message: expect.stringContaining('upgrade (process') });
    expect(paths()).toEqual(['/first']);
  });

  test('works before the cluster has credentials', async () => {
    const kube = new Kube(await testSite(), REF);
    expect(await kube.pause('creation', async () => 'done')).toBe('done');
  });
});
