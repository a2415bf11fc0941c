import { expect, test } from 'vitest';
import { hasRecentGcloudKeys, keysBeyondGcloud } from '../../src/config/gcloud-keys.js';
import { load } from './workspace.js';

const RECENT = `containerd: {registryHosts: [{server: docker.io, hosts: [{host: mirror.io, capabilities: pull}]}]}
pools:
  db:
    containerd: {writableCgroups: {enabled: no}}
    systemConfig:
      kubeletConfig: {podPidsLimit: "4096", memoryManager: {policy: static}}
      linuxConfig: {sysctl: {net.core.somaxconn: 4096}, swapConfig: {enabled: yes}}`;

test('node settings get the types and spellings that gcloud insists on', async () => {
  const { containerd, pools } = await load(RECENT);
  expect(containerd).toEqual({
    registryHosts: [
      { server: 'docker.io', hosts: [{ host: 'mirror.io', capabilities: ['HOST_CAPABILITY_PULL'] }] },
    ],
  });
  expect(pools.db?.systemConfig).toEqual({
    kubeletConfig: { podPidsLimit: 4096, memoryManager: { policy: 'Static' } },
    linuxConfig: { sysctl: { 'net.core.somaxconn': '4096' }, swapConfig: { enabled: true } },
  });
});

test('a key is named only for releases known to lack it', async () => {
  const config = await load(RECENT);
  expect(keysBeyondGcloud(config, 528)).toEqual([
    'containerd.registryHosts',
    'pools.db.containerd.writableCgroups',
    'pools.db.systemConfig.linuxConfig.swapConfig',
  ]);
  expect(keysBeyondGcloud(config, 539)).toEqual(['pools.db.containerd.writableCgroups']);
  expect(keysBeyondGcloud(config, 588)).toEqual([]);
});

test("gcloud's version matters only to a config with recent keys", async () => {
  expect(hasRecentGcloudKeys(await load(RECENT))).toBe(true);
  const old = await load('pools: {db: {systemConfig: {kubeletConfig: {cpuManagerPolicy: static}}}}');
  expect(hasRecentGcloudKeys(old)).toBe(false);
});
