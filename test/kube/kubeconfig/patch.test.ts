import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { patchKubeconfig } from '../../../src/kube/kubeconfig/patch.js';
import { run } from '../../../src/process/run.js';
import { testSite } from '../support/site.js';

const V1BETA1 = 'apiVersion: client.authentication.k8s.io/v1beta1';
const KUBECONFIG = `apiVersion: v1
kind: Config
users:
- name: plain
  user:
    as: viewer
    exec: {${V1BETA1}, command: gke-gcloud-auth-plugin, args: null, env: null, provideClusterInfo: true}
- name: robot
  user:
    exec:
      ${V1BETA1}
      command: /opt/sdk/bin/gke-gcloud-auth-plugin
      args: [--impersonate_service_account=robot@example.com, --account, me@example.com]
      env: [{name: CLOUDSDK_CONFIG, value: /ci}]
- name: legacy
  user:
    auth-provider:
      name: gcp
      config:
        access-token: stale-token
        cmd-path: /opt/sdk/bin/gcloud
        cmd-args: config config-helper --format=json --configuration=work
- name: adc
  user: {exec: {${V1BETA1}, command: gke-gcloud-auth-plugin, args: [--use_application_default_credentials]}}
- name: edge
  user: {exec: {${V1BETA1}, command: gke-gcloud-auth-plugin, args: [--use_edge_cloud]}}
- name: legacy-adc
  user: {auth-provider: {name: gcp}}
- name: legacy-script
  user: {auth-provider: {name: gcp, config: {cmd-path: cat, cmd-args: /token}}}
- name: eks
  user: {exec: {${V1BETA1}, command: aws}}
`;

async function setUp() {
  const site = await testSite();
  const path = join(site.folder, 'config');
  writeFileSync(path, KUBECONFIG);
  const users = async () => {
    const { stdout } = await run(
      ['kubectl', `--kubeconfig=${path}`, 'config', 'view', '--raw', '-o=json'],
      site,
    );
    return Object.fromEntries(JSON.parse(stdout).users.map(({ name, user }: never) => [name, user]));
  };
  return { site, path, users };
}

test('GKE users keep their identity, and those that could not are left as they were', async () => {
  const { site, path, users } = await setUp();
  const { plain: _plain, robot: _robot, legacy: _legacy, ...before } = await users();
  const { patched, skipped } = await patchKubeconfig(site, path);
  expect(patched).toEqual(['plain', 'robot', 'legacy']);
  expect(skipped.map(({ user }) => user)).toEqual(['adc', 'edge', 'legacy-adc', 'legacy-script']);

  const { plain, robot, legacy, ...after } = await users();
  expect(after).toEqual(before);
  expect(plain).toMatchObject({ as: 'viewer', exec: { command: '/bin/sh', env: null } });
  expect(existsSync(plain.exec.args[0])).toBe(true);
  expect(robot.exec.env).toEqual([
    { name: 'CLOUDSDK_CONFIG', value: '/ci' },
    { name: 'CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT', value: 'robot@example.com' },
    { name: 'CLOUDSDK_CORE_ACCOUNT', value: 'me@example.com' },
  ]);
  expect(legacy).toEqual({
    exec: { ...plain.exec, env: [{ name: 'CLOUDSDK_ACTIVE_CONFIG_NAME', value: 'work' }] },
  });
  expect((await patchKubeconfig(site, path)).patched).toEqual([]);
});

test('a dry run says the same and writes nothing', async () => {
  const { site, path } = await setUp();
  expect((await patchKubeconfig(site, path, { dryRun: true })).patched).toEqual(['plain', 'robot', 'legacy']);
  expect([readFileSync(path, 'utf8'), existsSync(site.home)]).toEqual([KUBECONFIG, false]);
});

test('a file that is not there is a mistake, not an empty kubeconfig', async () => {
  const { site, path } = await setUp();
  await expect(patchKubeconfig(site, `${path}x`)).rejects.toMatchObject({ code: 'bad-input' });
});
