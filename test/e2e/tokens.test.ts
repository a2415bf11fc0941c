import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readText } from '../../src/process/read-file.js';
import { type RunResult, run } from '../../src/process/run.js';
import { sleep } from '../../src/process/wait.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

let sandbox: TestSandbox;
let bin: string;
let kubeconfig: string;

// gketest runs without --sandbox here, so that its kubeconfig is the one that it writes for GKE.
const gketest = (args: string[]) => {
  const home = join(sandbox.folder, `Zoë's "home" $HOME`);
  const env = { ...sandbox.cloudEnv, GKETEST_SANDBOX: undefined, GKETEST_HOME: home, PATH: path() };
  return sandbox.gketest(args, { env });
};
const path = (): string => `${bin}:${sandbox.cloudEnv.PATH}`;

/** Plain kubectl: no gketest process is running. */
function kubectl(env = sandbox.cloudEnv, file = kubeconfig): Promise<RunResult> {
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

beforeAll(async () => {
  sandbox = await startSandbox();
  bin = join(sandbox.folder, 'bin');
  mkdirSync(bin);
  const program = (name: string, body: string): void =>
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  // The real gcloud, with its starts counted. Whatever this machine has, there is no plugin and no Node.
  // biome-ignore lint/suspicious/noTemplateCurlyInString: shell syntax
  program('gcloud', 'printf . >> "${0%/*}/starts"; PATH=${PATH#*:}; exec gcloud "$@"');
  program('gke-gcloud-auth-plugin', 'exit 127');
  program('node', 'exit 127');

  const deploy = await gketest(['deploy', 'tokens', '--json']);
  expect(deploy.exitCode, deploy.stderr).toBe(0);
  kubeconfig = JSON.parse(deploy.stdout).kubeconfig;
});
afterAll(() => sandbox?.stop());

test('from an awkward home, both kubeconfigs work without starting gcloud, and hold no token', async () => {
  const before = gcloudStarts();
  for (const file of [kubeconfig, String(sandbox.env.KUBECONFIG)]) {
    expect(await kubectl(sandbox.cloudEnv, file)).toMatchObject({ exitCode: 0, stderr: '' });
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
  expect((await kubectl(sandbox.cloudEnv, file)).stderr).toContain('gke-gcloud-auth-plugin');

  const before = gcloudStarts();
  const { stdout } = await gketest(['kubeconfig', '--patch', file, '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ patched: ['gke_sandbox_us-east1-b_tokens'], skipped: [] });
  expect(await kubectl(sandbox.cloudEnv, file)).toMatchObject({ exitCode: 0 });
  expect(gcloudStarts()).toBe(before);
});
