import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { eventually } from '../support/eventually.js';
import {
  configArguments,
  gketestJson,
  liveCluster,
  machineNames,
  writesDuring,
} from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

let sandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterAll(() => sandbox.stop());

const given = (config) => configArguments(sandbox, { location: 'us-east1-b', ...config });
const poolOf = ({ pools }, name) => pools.find((pool) => pool.name === name);

describe('a pool that the autoscaler grew', () => {
  const deploy = (work) => gketestJson(sandbox, ['deploy', ...given({ name: 'auto', pools: { work } })]);
  const resize = (flags, exitCode = 0) =>
    gketestJson(sandbox, ['resize', 'auto', '--pool', 'work', ...flags], exitCode);
  let grown;

  beforeAll(async () => {
    await deploy({ nodes: 1, autoscaling: { min: 1, max: 3 } });
    const labels = { app: 'load' };
    const containers = [{ name: 'load', image: 'load', resources: { requests: { cpu: '1200m' } } }];
    const template = {
      metadata: { labels },
      spec: { containers, nodeSelector: { 'cloud.google.com/gke-nodepool': 'work' } },
    };
    const spec = { replicas: 3, selector: { matchLabels: labels }, template };
    const input = JSON.stringify({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'load' },
      spec,
    });
    await sandbox.gketest(['kubectl', 'auto', '--', 'create', '-f', '-'], { input });
    await eventually(async () => (await machineNames(sandbox, 'auto', 'work')).length === 3);
    grown = await machineNames(sandbox, 'auto', 'work');
  });

  test('keeps its nodes when its limit is raised', async () => {
    const info = await deploy({ nodes: 1, autoscaling: { min: 1, max: 5 } });
    expect(poolOf(info, 'work')).toMatchObject({
      autoscaling: { min: 1, max: 5 },
      totalNodes: 3,
      readyNodes: 3,
    });
    expect(await machineNames(sandbox, 'auto', 'work')).toEqual(grown);
  });

  test('shows its Node count to an account that may not read instance groups', async () => {
    await sandbox.configure({ mayReadInstanceGroups: false });
    const info = await gketestJson(sandbox, ['status', 'auto']);
    await sandbox.configure({ mayReadInstanceGroups: true });
    expect(poolOf(info, 'work')).toMatchObject({ totalNodes: 3, readyNodes: 3 });
  });

  test('refuses a fixed size', async () => {
    expect((await resize(['--nodes', '1'], 14)).error.hint).toContain('--no-autoscaling');
  });

  test('keeps its nodes under total limits, and when autoscaling is turned off', async () => {
    const totals = await deploy({ nodes: 1, autoscaling: { totalMin: 1, totalMax: 4 } });
    expect(poolOf(totals, 'work').autoscaling).toEqual({ totalMin: 1, totalMax: 4 });
    expect(poolOf(await resize(['--no-autoscaling']), 'work')).toMatchObject({
      autoscaling: null,
      totalNodes: 3,
    });
    expect(await machineNames(sandbox, 'auto', 'work')).toEqual(grown);
    await gketestJson(sandbox, ['destroy', 'auto']);
  });
});

describe('node settings', () => {
  const base = {
    name: 'live',
    waitFor: 'none',
    pools: { db: { nodes: 2, taints: ['role=db:NoSchedule'] }, web: {} },
  };
  const deploy = (changes, flags = [], exitCode = 0) =>
    gketestJson(sandbox, ['deploy', ...given({ ...base, ...changes }), ...flags], exitCode);
  const withDb = (db) => ({ pools: { ...base.pools, db: { ...base.pools.db, ...db } } });

  beforeAll(async () => {
    await sandbox.configure({ controlPlanes: false });
    await deploy({});
  });

  test('streaming is refused before any change while its API is off', async () => {
    await sandbox.configure({ disabledServices: ['containerfilesystem.googleapis.com'] });
    const writes = await writesDuring(sandbox, async () => {
      expect((await deploy({ imageStreaming: true }, [], 10)).error.hint).toContain('gcloud services enable');
    });
    await sandbox.configure({ disabledServices: [] });
    expect(writes).toEqual([]);
  });

  test('streaming is turned on in each pool that does not opt out, even if the account may not look at its API', async () => {
    const changes = { imageStreaming: true, ...withDb({ imageStreaming: false }) };
    const stale = await gketestJson(sandbox, ['status', ...given({ ...base, ...changes })]);
    expect(Object.fromEntries(stale.pools.map(({ name, needsUpdate }) => [name, needsUpdate]))).toEqual({
      'default-pool': ['imageStreaming'],
      db: [],
      web: ['imageStreaming'],
    });
    await sandbox.configure({ mayReadServices: false });
    const info = await deploy(changes);
    await sandbox.configure({ mayReadServices: true });
    expect(info.stderr).toContain('may not look');
    expect(info.imageStreaming).toBe(true);
    expect(Object.fromEntries(info.pools.map(({ name, imageStreaming }) => [name, imageStreaming]))).toEqual({
      'default-pool': true,
      db: false,
      web: true,
    });
  });

  test('one deploy changes a pool in several ways, and the next sends no write', async () => {
    const before = await machineNames(sandbox, 'live', 'db');
    const changes = {
      labels: { team: 'db' },
      autoProvisioning: { maxCpu: 64, maxMemoryGb: 256 },
      ...withDb({
        machineType: 'e2-medium',
        diskSizeGb: 60,
        imageType: 'ubuntu_containerd',
        labels: { a: 'b' },
        taints: [],
        surge: 2,
        systemConfig: { kubeletConfig: { podPidsLimit: 2048 } },
      }),
    };
    await deploy(changes);
    const cluster = await liveCluster(sandbox, 'live');
    const db = cluster.nodePools.find(({ name }) => name === 'db');
    expect(cluster.resourceLabels).toMatchObject({ team: 'db', 'gketest-format': '1' });
    expect(cluster.autoscaling.autoprovisioningNodePoolDefaults.imageType).toBe('COS_CONTAINERD');
    expect(db.config).toMatchObject({
      machineType: 'e2-medium',
      diskSizeGb: 60,
      imageType: 'UBUNTU_CONTAINERD',
      labels: { a: 'b' },
      kubeletConfig: { podPidsLimit: '2048' },
    });
    expect(db.config.taints ?? []).toEqual([]);
    expect((await machineNames(sandbox, 'live', 'db')).filter((name) => before.includes(name))).toEqual([]);
    expect(await writesDuring(sandbox, () => deploy(changes))).toEqual([]);
  });

  test('new metadata needs --replace, and the new pool has the live size; --prune deletes what is not listed', async () => {
    const changes = { labels: { team: 'other' }, pools: { db: { metadata: { motd: 'hello' } } } };
    expect(await writesDuring(sandbox, () => deploy(changes, [], 14))).toEqual([]);
    const { steps } = await deploy(changes, ['--dry-run']);
    expect(steps[1].changes).toEqual([
      { setting: 'pools.db.metadata', class: 'new-pool', from: { motd: null }, to: { motd: 'hello' } },
    ]);
    const info = await deploy(changes, ['--replace', '--prune']);
    expect(info.pools).toMatchObject([
      { name: 'default-pool' },
      { name: 'db', totalNodes: 2, machineType: 'e2-medium' },
    ]);
    expect((await liveCluster(sandbox, 'live')).nodePools[1].config.metadata.motd).toBe('hello');
  });

  test('a key that gcloud is too old for is refused before any change', async () => {
    const bin = join(sandbox.folder, 'old-gcloud');
    const script = `#!/bin/sh
[ "$1" = version ] && exec echo '{"Google Cloud SDK": "528.0.0"}'
PATH=\${PATH#*:} exec gcloud "$@"
`;
    mkdirSync(bin);
    writeFileSync(join(bin, 'gcloud'), script, { mode: 0o755 });
    const env = { ...sandbox.cloudEnv, GKETEST_SANDBOX: '0', PATH: `${bin}:${sandbox.cloudEnv.PATH}` };
    const config = {
      ...base,
      name: 'old',
      version: '1.34',
      pools: { db: { containerd: { writableCgroups: { enabled: true } } } },
    };
    const writes = await writesDuring(sandbox, async () => {
      expect(await sandbox.gketest(['deploy', ...given(config)], { env })).toMatchObject({
        exitCode: 10,
        stderr: expect.stringContaining('gcloud 528 is too old for pools.db.containerd.writableCgroups'),
      });
    });
    expect(writes).toEqual([]);
  });

  test("a pool's containerd settings are merged over the base, and header values are never shown", async () => {
    const { binFolder } = await ensureTools(['gcloud'], { env: sandbox.env, emit: () => {}, pinned: true });
    const header = [{ key: 'Authorization', value: ['Bearer made-up-token'] }];
    const registryHosts = [{ server: 'docker.io', hosts: [{ host: 'https://mirror.test', header }] }];
    const config = {
      ...base,
      name: 'mirror',
      version: '1.34',
      containerd: { registryHosts },
      pools: { db: { containerd: { writableCgroups: { enabled: true } } } },
    };
    const args = ['deploy', ...given(config), '--verbose'];
    const env = { ...sandbox.cloudEnv, GKETEST_SANDBOX: '0', PATH: `${binFolder}:${sandbox.cloudEnv.PATH}` };
    const { exitCode, stdout, stderr } = await sandbox.gketest(args, { env });
    expect(exitCode, stderr).toBe(0);
    expect(stdout + stderr).not.toContain('made-up-token');
    const { nodePools } = await liveCluster(sandbox, 'mirror');
    expect(nodePools.map(({ config }) => config.containerdConfig)).toEqual([
      { registryHosts },
      { registryHosts, writableCgroups: { enabled: true } },
    ]);
    expect(await writesDuring(sandbox, () => sandbox.gketest(args, { env }))).toEqual([]);
  });
});
