import { mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { execEntry, installHelper } from '../../src/kube/token-cache.js';
import { run, start } from '../../src/process/run.js';
import { LOGIN_GONE, SOURCE_AWAY } from '../gcloud/token-errors.js';
import { eventually } from '../support/eventually.js';
import { scriptGcloud } from './support/scripted-gcloud.js';
import { testSite } from './support/site.js';

// Just before a leap day, with fields that look octal.
const START = Date.parse('2028-02-28T23:08:09Z') / 1000;
const iso = (seconds: number): string => new Date(seconds * 1000).toISOString().replace('.000', '');

describe.each(['sh', 'bash'])('the credential helper under %s', (shell) => {
  async function setUp(credentialEnv: Record<string, string> = {}) {
    const site = { ...(await testSite()), credentialEnv };
    const gcloud = scriptGcloud(site);
    // A `date` whose present is $NOW.
    const date = '#!/bin/sh\n[ "$1" = +%s ] && echo "$NOW" || exec /bin/date "$@"\n';
    writeFileSync(join(site.folder, 'bin', 'date'), date, { mode: 0o755 });
    writeFileSync(gcloud.file('expiry'), iso(START + 3600));
    installHelper(site);
    const command = [shell, ...(execEntry(site) as { args: string[] }).args];
    const envAt = (seconds: number) => ({ ...site.env, ...credentialEnv, NOW: String(START + seconds) });
    const call = (seconds = 0, env = {}, flags: string[] = []) =>
      run([...command, ...flags], { env: { ...envAt(seconds), ...env } });
    const token = async (...args: Parameters<typeof call>): Promise<string> => {
      const { stdout, stderr } = await call(...args);
      expect(stderr).toBe('');
      return JSON.parse(stdout).status.token;
    };
    return { site, gcloud, command, envAt, call, token, tokens: join(site.home, 'tokens') };
  }

  test.each([
    ['of an hour until five minutes before its end', iso(START + 3600), 3300],
    ['of 40 seconds for three quarters of them', iso(START + 40), 30],
    ['that runs into March', iso(START + 2 * 86_400), 2 * 86_400 - 300],
    ['with no expiry for a minute', '', 60],
  ])('keeps a token %s', async (_, expiry, kept) => {
    const { gcloud, call, token } = await setUp();
    writeFileSync(gcloud.file('expiry'), expiry);
    expect(JSON.parse((await call()).stdout)).toEqual({
      apiVersion: 'client.authentication.k8s.io/v1',
      kind: 'ExecCredential',
      status: { token: 'token-1', expirationTimestamp: iso(START + kept) },
    });
    expect([await token(kept - 1), await token(kept)]).toEqual(['token-1', 'token-2']);
  });

  test('does not trust a token from before the clock was set back', async () => {
    const { token } = await setUp();
    expect([await token(), await token(-7200)]).toEqual(['token-1', 'token-2']);
  });

  test("identities neither get nor evict one another's tokens", async () => {
    const { token } = await setUp();
    const identities = [
      {},
      { CLOUDSDK_CORE_ACCOUNT: 'b@example.com' },
      { CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT: 'b@example.com' },
      { CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT: '' },
      { CLOUDSDK_ACTIVE_CONFIG_NAME: 'work' },
      { CLOUDSDK_CONFIG: '/elsewhere\\ é' },
    ];
    for (const [index, env] of [...identities.entries(), ...identities.entries()]) {
      expect(await token(0, env)).toBe(`token-${index + 1}`);
    }
  });

  test("notices a change in gcloud's configuration, and another key at the same path", async () => {
    const { site, token } = await setUp();
    const config = String(site.env.CLOUDSDK_CONFIG);
    const key = join(site.folder, 'key.json');
    mkdirSync(join(config, 'configurations'));
    writeFileSync(key, '{}');
    const settings = (text: string) => () => writeFileSync(join(config, 'configurations/config_work'), text);
    const changes = [
      settings('[core]\naccount = a@example.com\n'),
      () => writeFileSync(join(config, 'active_config'), 'work'),
      settings('[core]\naccount = b@example.com'),
      settings(`[auth]\ncredential_file_override = ${key}\n`),
      () => utimesSync(key, 1000, 1000),
    ];
    for (const [index, change] of changes.entries()) {
      change();
      expect([await token(), await token()]).toEqual(Array(2).fill(`token-${index + 1}`));
    }
  });

  test('--renew makes gcloud pass over its own cache too', async () => {
    const { gcloud, token } = await setUp();
    expect([await token(), await token(0, {}, ['--renew']), await token()].join()).toBe(
      'token-1,token-2,token-2',
    );
    expect(gcloud.calls().map((call) => call.split(' ')[2])).toEqual([
      '--min-expiry=10m',
      '--force-auth-refresh',
    ]);
  });

  test("gcloud's error reaches the user, and is not remembered", async () => {
    const { gcloud, call, token } = await setUp();
    writeFileSync(gcloud.file('error'), 'ERROR: Reauthentication failed.\n');
    const stderr = expect.stringContaining('ERROR: Reauthentication failed.');
    expect(await call()).toMatchObject({ exitCode: 1, stdout: '', stderr });
    rmSync(gcloud.file('error'));
    expect(await token()).toBe('token-2');
  });

  test('asks again while the token source is away, and never for a login that is gone', async () => {
    const { gcloud, call } = await setUp();
    const exitCodes: (number | null)[] = [];
    for (const error of [...SOURCE_AWAY, ...LOGIN_GONE]) {
      writeFileSync(gcloud.file('error-once'), error);
      exitCodes.push((await call(0, {}, ['--renew'])).exitCode);
    }
    expect(exitCodes).toEqual([...SOURCE_AWAY.map(() => 0), ...LOGIN_GONE.map(() => 1)]);
  });

  test('takes over from a holder of the lock that was killed', async () => {
    const { gcloud, command, envAt, token } = await setUp();
    writeFileSync(gcloud.file('hang'), '');
    const holder = start(command, { env: envAt(0) });
    await eventually(() => gcloud.calls().length === 1);
    const waiters = Promise.all([token(), token(), token()]);
    await holder.stop('SIGKILL');
    rmSync(gcloud.file('hang'));
    expect(await waiters).toEqual(Array(3).fill('token-2'));
  });

  test('keeps tokens for the owner alone, and does without a folder for them', async () => {
    const { token, tokens } = await setUp();
    await token();
    const paths = [tokens, ...readdirSync(tokens).map((name) => join(tokens, name))];
    expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    rmSync(tokens, { recursive: true });
    expect([await token(), await token()]).toEqual(['token-2', 'token-2']);
    rmSync(tokens, { recursive: true });
    writeFileSync(tokens, 'a file is in the way');
    expect(await token()).toBe('token-3');
  });

  test("with pinned settings it ignores the caller's gcloud variables and proxies", async () => {
    const { gcloud, token } = await setUp({ CLOUDSDK_CORE_ACCOUNT: 'pinned@example.com' });
    const inherited = {
      CLOUDSDK_CORE_PROJECT: 'leak',
      CLOUDSDK_AUTH_ACCESS_TOKEN: 'leak',
      https_proxy: 'leak',
    };
    expect([await token(0, inherited), await token()]).toEqual(['token-1', 'token-1']);
    expect(gcloud.calls().join()).not.toContain('leak');
  });
});
