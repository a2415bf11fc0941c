import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Finding } from '../../../src/library/doctor/finding.js';
import { packageFile } from '../../../src/package-files.js';
import { startSandbox, type TestSandbox } from '../../support/sandbox.js';

let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterAll(() => sandbox.stop());

/** Runs doctor as against real GKE, with gcloud pointed at the sandbox. */
async function doctor(env: NodeJS.ProcessEnv, config = '{}') {
  const args = [packageFile('bin', 'gketest.js'), 'doctor', '--json', '-f', '-'];
  const { exitCode, stdout } = await execa(process.execPath, args, {
    env: { ...sandbox.cloudEnv, ...env },
    extendEnv: false,
    reject: false,
    input: config,
  });
  const checks: Finding[] = JSON.parse(stdout).checks;
  return { exitCode, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

const problem = (fix: string) => ({ status: 'problem', fix: expect.stringContaining(fix) });

test('a healthy sandbox passes every check, and nothing is changed', async () => {
  const { exitCode, stdout } = await sandbox.gketest(['doctor']);

  expect(exitCode).toBe(0);
  expect(stdout.split('\n').filter((line) => !line.startsWith('ok '))).toEqual([]);
  expect(stdout).toMatch(/kube-apiserver +1\.34.*login.*project +sandbox.*compute\.googleapis\.com/s);
  expect((await sandbox.requests()).filter(({ changes }) => changes)).toEqual([]);
});

test('each API that is off gets the command that enables it', async () => {
  const apis = ['container', 'compute', 'containerfilesystem'].map((api) => `${api}.googleapis.com`);
  await sandbox.configure({ disabledServices: apis });

  const report = await doctor({}, 'imageStreaming: true');
  await sandbox.configure({ disabledServices: [] });

  expect(report).toMatchObject({
    exitCode: 10,
    gcloud: { status: 'ok' },
    login: { status: 'ok' },
    ...Object.fromEntries(
      apis.map((api) => [api, problem(`gcloud services enable ${api} --project=sandbox`)]),
    ),
  });
});

test('a missing permission names the role', async () => {
  await sandbox.fault({ kind: 'permission', request: 'listClusters' });

  expect(await doctor({})).toMatchObject({
    exitCode: 10,
    'container.googleapis.com': problem('roles/container.admin'),
    'compute.googleapis.com': { status: 'ok' },
  });
});

test("a listing that is refused names its permission, and is a problem only for a config's firewall rules", async () => {
  const message = "Required 'compute.firewalls.list' permission for 'projects/sandbox'";
  await sandbox.fault({ kind: 'permission', request: 'readNetwork', times: 'always', message });
  const report = await doctor(
    {},
    '{privateNodes: true, firewall: {game: {allow: [udp], from: [203.0.113.0/24]}}}',
  );
  await sandbox.clearFaults();

  const warning = (fix: string) => ({ ...problem(fix), status: 'warning' });
  expect(report).toMatchObject({
    exitCode: 10,
    'firewall rules': problem('roles/compute.securityAdmin'),
    'endpoint groups': warning('compute.networkEndpointGroups.list'),
    subnets: warning('compute.subnetworks.list'),
    routers: warning('compute.routers.list'),
  });
});

test('with no login and no project, both get a fix and no API is called', async () => {
  const report = await doctor({
    CLOUDSDK_CONFIG: join(sandbox.folder, 'new-user'),
    CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE: undefined,
    CLOUDSDK_CORE_ACCOUNT: undefined,
    CLOUDSDK_CORE_PROJECT: undefined,
  });

  expect(report).toMatchObject({
    exitCode: 10,
    login: problem('gcloud auth login'),
    project: problem('--project'),
    'container.googleapis.com': { status: 'skipped' },
  });
});

test('a missing tool is a problem only if it is needed, and an old one is a warning', async () => {
  const bin = join(sandbox.folder, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'kubectl'), '#!/bin/sh\necho Client Version: v1.21.0\n', { mode: 0o755 });
  const env = { PATH: bin, XDG_CACHE_HOME: join(sandbox.folder, 'cache') };

  expect(await doctor(env)).toMatchObject({
    exitCode: 10,
    gcloud: problem('cloud.google.com/sdk'),
    kubectl: { status: 'warning', detail: expect.stringContaining('1.21.0') },
    helm: { status: 'warning' },
    login: { status: 'skipped' },
    sandbox: { status: 'warning', fix: 'gketest sandbox install' },
  });
  expect(await doctor(env, 'preset: scylla')).toMatchObject({ helm: problem('helm.sh') });
});
