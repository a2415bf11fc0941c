import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../../src/process/liveness.js';
import { connectSandbox } from '../../../src/sandbox/client.js';
import { type Daemon, daemonsFolder, readRecord, recordPath } from '../../../src/sandbox/daemon/record.js';
import { startSandbox, type TestSandbox } from '../../support/sandbox.js';

const homeOf = (sandbox: TestSandbox): string => String(sandbox.env.GKETEST_HOME);
const daemonOf = (sandbox: TestSandbox): Daemon => readRecord(homeOf(sandbox)) as Daemon;
const ended = (daemon: Daemon) => expect.poll(() => isAlive(daemon.process), { timeout: 60_000 }).toBe(false);

test("ten processes that find a dead daemon start one new one, and the dead one's files go", async () => {
  await using sandbox = await startSandbox();
  const dead = daemonOf(sandbox);
  process.kill(dead.process.pid, 'SIGKILL');
  await ended(dead);
  const starts = await Promise.all(
    Array.from({ length: 10 }, () => sandbox.gketest(['sandbox', 'start', '--json'])),
  );
  const pids = starts.map(({ stdout }) => JSON.parse(stdout).pid);
  expect(new Set(pids)).toEqual(new Set([daemonOf(sandbox).process.pid]));
  expect(existsSync(dead.folder)).toBe(false);
  expect(readdirSync(daemonsFolder(homeOf(sandbox)))).toHaveLength(2);
  expect(statSync(recordPath(homeOf(sandbox))).mode & 0o777).toBe(0o600);
});

test('it ends when its folder disappears', async () => {
  await using sandbox = await startSandbox();
  const daemon = daemonOf(sandbox);
  rmSync(homeOf(sandbox), { recursive: true });
  await ended(daemon);
});

test('it ends when idle, but not while it has a cluster', async () => {
  await using sandbox = await startSandbox();
  const daemon = daemonOf(sandbox);
  const path = await sandbox.seedCluster('keeper');
  await sandbox.configure({ idleSeconds: 1 });
  await new Promise((resolve) => setTimeout(resolve, 2500));
  await sandbox.api('DELETE', path);
  await ended(daemon);
  expect(readdirSync(daemonsFolder(homeOf(sandbox)))).toEqual([]);
});

test('every request needs a token that it issued and that has not expired', async () => {
  await using sandbox = await startSandbox({ tokenSeconds: 3600 });
  const statusWith = async (token: string, path = '/v1/projects/p/locations/-/clusters') =>
    (await fetch(sandbox.url + path, { headers: { authorization: `Bearer ${token}` } })).status;
  const grant = async (refresh_token: string) =>
    (
      await fetch(`${sandbox.url}/token`, { method: 'POST', body: new URLSearchParams({ refresh_token }) })
    ).json();
  const file = (await sandbox.cloudEnvAs('ann@example.com')).CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE;
  const { refresh_token } = JSON.parse(readFileSync(String(file), 'utf8'));

  for (const path of [undefined, '/sandbox/state', '/compute/v1/projects/p/aggregated/disks', '/nothing']) {
    expect(await statusWith('made-up', path)).toBe(401);
  }
  expect(await grant('made-up:ann@example.com')).toMatchObject({ error: 'invalid_grant' });
  const lasting = await grant(refresh_token);
  expect(await statusWith(lasting.access_token)).toBe(200);
  expect((await sandbox.requests()).at(-1)?.account).toBe('ann@example.com');

  await sandbox.configure({ tokenSeconds: 1 });
  const brief = await grant(refresh_token);
  await expect.poll(() => statusWith(brief.access_token), { timeout: 60_000, interval: 250 }).toBe(401);

  await sandbox.fault({ kind: 'login-expired' });
  expect(await statusWith(lasting.access_token)).toBe(401);
  expect(await grant(refresh_token)).toMatchObject({ error: 'invalid_grant' });
});

test("none of the user's gcloud settings, credentials or proxies reach it", async () => {
  await using sandbox = await startSandbox();
  const theirs = {
    CLOUDSDK_CONFIG: join(sandbox.folder, 'theirs'),
    CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT: 'theirs',
    CLOUDSDK_CORE_PROJECT: 'theirs',
    GOOGLE_APPLICATION_CREDENTIALS: 'theirs',
    https_proxy: 'http://127.0.0.1:9/theirs',
  };
  const { env } = await connectSandbox({
    env: { ...sandbox.env, ...theirs },
    home: homeOf(sandbox),
    emit: () => {},
  });
  expect(Object.values(env).filter((value) => value?.endsWith('theirs'))).toEqual([]);
});
