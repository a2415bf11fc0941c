import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readText } from '../../src/process/read-file.js';
import { type RunResult, run } from '../../src/process/run.js';
import { sleep } from '../../src/process/wait.js';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { eventually } from '../support/eventually.js';
import { liveCluster, machineNames } from '../support/outcomes.js';
import { withInstalledGcloud } from '../support/preloaded/gcloud.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

withInstalledGcloud();

let sandbox: TestSandbox;
let bin: string;
let gcloudFolder: string;
let kubeconfig: string;

/** A key file and no account, as on a CI runner. */
const keyOnly = (): NodeJS.ProcessEnv => ({ ...sandbox.cloudEnv, CLOUDSDK_CORE_ACCOUNT: undefined });

// gketest runs without --sandbox here, so that its kubeconfig is the one that it writes for GKE.
const gketest = (args: string[]) => {
  const home = join(sandbox.folder, `Zoë's "home" $HOME`);
  const env = { ...keyOnly(), GKETEST_SANDBOX: undefined, GKETEST_HOME: home, PATH: path() };
  return sandbox.gketest(args, { env });
};
const path = (): string => `${bin}:${gcloudFolder}:${sandbox.cloudEnv.PATH}`;

/** Plain kubectl: no gketest process is running. */
function kubectl(env = keyOnly(), file = kubeconfig): Promise<RunResult> {
  const command = ['kubectl', `--kubeconfig=${file}`, 'get', '--raw', '/api/v1/namespaces/default'];
  return run(command, { env: { ...env, PATH: path() } });
}

const gcloudStarts = (): number => (readText(join(bin, 'starts')) ?? '').length;

const grantsTo = async (account: string): Promise<number> =>
  (await sandbox.requests()).filter((request) => request.kind === 'token' && request.account === account)
    .length;

async function lastUsers(count: number): Promise<string[]> {
  const requests = await sandbox.apiRequests('tokens');
  return requests.slice(-count).map(({ user, status }) => `${user} ${status}`);
}

describe.each([
  ['the gcloud on PATH', false],
  ['the pinned gcloud', true],
])('with %s', (_, pinned) => {
  beforeAll(async () => {
    sandbox = await startSandbox();
    gcloudFolder = (await ensureTools(['gcloud'], { env: sandbox.env, emit: () => {}, pinned })).binFolder;
    bin = join(sandbox.folder, 'bin');
    mkdirSync(bin);
    const program = (name: string, body: string): void =>
      writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    // The real gcloud, with its starts counted. Whatever this machine has, there is no plugin and no Node.
    // biome-ignore lint/suspicious/noTemplateCurlyInString: shell syntax
    program('gcloud', 'printf . >> "${0%/*}/starts"; PATH=${PATH#*:}; exec gcloud "$@"');
    program('gke-gcloud-auth-plugin', 'exit 127');
    program('node', 'exit 127');

    const deploy = await gketest(['deploy', 'tokens', '--set', 'pools.work.nodes=1', '--json']);
    expect(deploy.exitCode, deploy.stderr).toBe(0);
    kubeconfig = JSON.parse(deploy.stdout).kubeconfig;
  });
  afterAll(() => sandbox?.stop());

  test('from an awkward home, both kubeconfigs work without starting gcloud, and hold no token', async () => {
    const before = gcloudStarts();
    for (const file of [kubeconfig, String(sandbox.env.KUBECONFIG)]) {
      expect(await kubectl(keyOnly(), file)).toMatchObject({ exitCode: 0, stderr: '' });
      expect(readFileSync(file, 'utf8')).not.toContain('ya29.');
    }
    expect(kubeconfig).toContain(`Zoë's "home" $HOME`);
    expect(gcloudStarts()).toBe(before);
  });

  test("when the account changes, the old account's token is not served", async () => {
    await kubectl(await sandbox.cloudEnvAs('other@sandbox.invalid'));
    await kubectl();
    const first = sandbox.cloudEnv.CLOUDSDK_CORE_ACCOUNT;
    expect(await lastUsers(2)).toEqual(['other@sandbox.invalid 200', `${first} 200`]);
  });

  test("kubectl works past a token's expiry, and 50 at once start gcloud once", async () => {
    const account = 'brief@sandbox.invalid';
    const env = await sandbox.cloudEnvAs(account);
    await sandbox.configure({ tokenSeconds: 10 });
    expect(await kubectl(env)).toMatchObject({ exitCode: 0 });
    await sandbox.configure({ tokenSeconds: 3600 });
    // This also outlasts the ten seconds for which the API server remembers a good token.
    await sleep(11_000);

    const [starts, grants] = [gcloudStarts(), await grantsTo(account)];
    await Promise.all(Array.from({ length: 50 }, () => kubectl(env)));
    expect(await lastUsers(50)).toEqual(Array(50).fill(`${account} 200`));
    expect([gcloudStarts() - starts, (await grantsTo(account)) - grants]).toEqual([1, 1]);
  });

  test("--patch makes gcloud's own kubeconfig work without the plugin, from the same cache", async () => {
    const file = join(sandbox.folder, 'from-gcloud');
    const env = { KUBECONFIG: file };
    await sandbox.gcloud(['container', 'clusters', 'get-credentials', 'tokens'], { env });
    expect((await kubectl(keyOnly(), file)).stderr).toContain('gke-gcloud-auth-plugin');

    const before = gcloudStarts();
    const { stdout } = await gketest(['kubeconfig', '--patch', file, '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ patched: ['gke_sandbox_us-east1-b_tokens'], skipped: [] });
    expect(await kubectl(keyOnly(), file)).toMatchObject({ exitCode: 0 });
    expect(gcloudStarts()).toBe(before);
  });

  test("a key file's login is not stored among gcloud's own, whether an account is set or not", async () => {
    const env = {
      ...(await sandbox.cloudEnvAs('key@sandbox.invalid')),
      CLOUDSDK_CORE_ACCOUNT: 'me@example.com',
    };
    expect(await kubectl(env)).toMatchObject({ exitCode: 0 });
    expect(await lastUsers(1)).toEqual(['key@sandbox.invalid 200']);
    expect(JSON.parse((await sandbox.gcloud(['auth', 'list', '--format=json'])).stdout)).toEqual([]);
    const tokens = join(dirname(kubeconfig), '..', '..', 'tokens');
    expect(readdirSync(tokens, { withFileTypes: true }).filter((entry) => entry.isDirectory())).toEqual([]);
  });

  // The other files go through the life cycle with the gcloud on PATH.
  if (pinned) {
    test('the rest of a life cycle works', { timeout: 900_000 }, async () => {
      const steps = [
        'resize tokens --pool work --nodes 2',
        'extend tokens --ttl 9h',
        'upgrade tokens',
        'doctor',
      ];
      for (const line of steps) {
        const { exitCode, stderr, stdout } = await gketest(line.split(' '));
        expect(exitCode, `${stderr}${stdout}`).toBe(0);
      }
      expect(await machineNames(sandbox, 'tokens', 'work')).toHaveLength(2);
      expect((await sandbox.operations()).map(({ operationType }) => operationType)).toContain(
        'UPGRADE_NODES',
      );
      expect(await gketest(['destroy', 'tokens'])).toMatchObject({ exitCode: 0 });
      expect(await liveCluster(sandbox, 'tokens')).toBeUndefined();
    });
  } else {
    test("a login that is gone stops gketest kubectl with gcloud's reason", async () => {
      await sandbox.fault({ kind: 'login-expired', times: 'always' });
      const { exitCode, stderr } = await eventually(async () => {
        const result = await gketest(['kubectl', 'tokens', '--', 'get', 'nodes']);
        // The API server remembers a good token for some seconds.
        return result.exitCode !== 0 && result;
      });
      expect([exitCode, stderr]).toEqual([1, expect.stringContaining('invalid_grant')]);
    });
  }
});
