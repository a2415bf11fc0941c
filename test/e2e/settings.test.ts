import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { configArguments, gketestJson, liveCluster, writesDuring } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

let sandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterAll(() => sandbox.stop());

const given = (config) => configArguments(sandbox, { location: 'us-east1-b', waitFor: 'none', ...config });
const deploy = (config, flags = [], exitCode = 0) =>
  gketestJson(sandbox, ['deploy', ...given(config), ...flags], exitCode);
const poolOf = async (cluster, name) =>
  (await liveCluster(sandbox, cluster)).nodePools.find((pool) => pool.name === name);

describe('the keys that stand for flags', () => {
  const gpu = {
    machineType: 'n1-standard-4',
    accelerator: { type: 'nvidia-tesla-t4', sharing: { maxClients: 2 } },
    serviceAccount: 'gpu@sandbox.iam.gserviceaccount.com',
    version: '1.33',
    tags: ['gpu'],
  };
  const ssd = { machineType: 'c3-standard-8-lssd', localSsds: { mode: 'block' }, scopes: ['pubsub'] };
  const config = {
    name: 'keys',
    version: '1.34',
    network: 'ci',
    ipRanges: { nodes: '/26' },
    privateNodes: true,
    authorizedNetworks: ['203.0.113.0/24'],
    dataplaneV2: true,
    gatewayApi: true,
    dualStack: true,
    gkeAddons: { NodeLocalDNS: true },
    telemetry: false,
    tags: ['ci'],
    scopes: ['gke-default'],
    pools: { gpu, ssd },
  };

  test('reach GKE, and read back as no difference', async () => {
    await deploy(config);
    const cluster = await liveCluster(sandbox, 'keys');
    expect(cluster).toMatchObject({
      releaseChannel: { channel: 'REGULAR' },
      networkConfig: {
        defaultEnablePrivateNodes: true,
        datapathProvider: 'ADVANCED_DATAPATH',
        gatewayApiConfig: { channel: 'CHANNEL_STANDARD' },
      },
      ipAllocationPolicy: { stackType: 'IPV4_IPV6' },
      addonsConfig: { dnsCacheConfig: { enabled: true } },
    });
    const { httpLoadBalancing, horizontalPodAutoscaling } = cluster.addonsConfig;
    expect([httpLoadBalancing?.disabled, horizontalPodAutoscaling?.disabled]).not.toContain(true);
    expect(await poolOf('keys', 'gpu')).toMatchObject({
      version: '1.33.5-gke.1200',
      config: {
        tags: ['ci', 'gpu'],
        serviceAccount: gpu.serviceAccount,
        accelerators: [{ gpuSharingConfig: { gpuSharingStrategy: 'TIME_SHARING' } }],
      },
    });
    expect((await poolOf('keys', 'ssd')).config.localNvmeSsdBlockConfig.localSsdCount).toBeGreaterThan(0);
    expect(await writesDuring(sandbox, () => deploy(config))).toEqual([]);
  });

  test('are refused before any change where GKE cannot change them', async () => {
    const writes = await writesDuring(sandbox, async () => {
      const { error } = await deploy(
        { ...config, privateNodes: false, autopilot: false, telemetry: true },
        [],
        14,
      );
      expect(error.message).toBe('privateNodes cannot change on a cluster: it is true, not false.');
    });
    expect(writes).toEqual([]);
  });

  test('are changed in place otherwise, with the newest gcloud too', async () => {
    const { binFolder } = await ensureTools(['gcloud'], { env: sandbox.env, emit: () => {}, pinned: true });
    const env = { ...sandbox.cloudEnv, GKETEST_SANDBOX: '0', PATH: `${binFolder}:${sandbox.cloudEnv.PATH}` };
    const changed = {
      ...config,
      workloadIdentity: true,
      authorizedNetworks: false,
      gatewayApi: false,
      gkeAddons: { HttpLoadBalancing: false },
      telemetry: true,
      pools: { gpu: { ...gpu, version: '1.34', tags: [] } },
    };
    const { exitCode, stderr } = await sandbox.gketest(['deploy', ...given(changed)], { env });
    expect(exitCode, stderr).toBe(0);
    const cluster = await liveCluster(sandbox, 'keys');
    expect(cluster).toMatchObject({
      workloadIdentityConfig: { workloadPool: 'sandbox.svc.id.goog' },
      addonsConfig: { httpLoadBalancing: { disabled: true }, dnsCacheConfig: { enabled: true } },
      monitoringConfig: { managedPrometheusConfig: { enabled: true } },
      networkConfig: { gatewayApiConfig: { channel: 'CHANNEL_DISABLED' } },
    });
    expect(
      cluster.controlPlaneEndpointsConfig.ipEndpointsConfig.authorizedNetworksConfig?.enabled,
    ).toBeFalsy();
    expect(await poolOf('keys', 'gpu')).toMatchObject({
      version: cluster.currentMasterVersion,
      config: { tags: ['ci'], workloadMetadataConfig: { mode: 'GKE_METADATA' } },
    });
  });
});

test.each([
  [{ gcloudFlags: ['--enable-gvnicc'] }, "--enable-gvnicc (did you mean '--enable-gvnic'?)"],
  [{ localSsds: 2 }, 'e2-standard-2 takes no local SSDs'],
])('a pool with %j is refused before the cluster is built', async (db, text) => {
  const writes = await writesDuring(sandbox, async () => {
    const pools = { db, web: { gcloudFlags: ['--enable-gvnic'] } };
    const { message } = (await deploy({ name: 'doomed', pools }, [], 2)).error;
    expect(message).toMatch(/^pools\.db\./);
    expect(message).toContain(text);
  });
  expect(writes).toEqual([]);
});

test('oldest is the oldest minor of the matrix, in a standard channel', async () => {
  const matrix = async (...flags) =>
    (await sandbox.gketest(['versions', '--location=us-east1-b', '--matrix', ...flags])).stdout;
  expect(await matrix()).toBe('["1.36","1.35","1.34","1.33","1.32"]');
  expect(await matrix('2', '--channel', 'stable')).toBe('["1.35","1.34"]');
  expect(await deploy({ name: 'old' }, ['--cluster-version', 'oldest'])).toMatchObject({
    version: '1.32.9-gke.1100',
    channel: 'regular',
  });
});

test('a replacement that stopped after the delete is finished from another machine, as the same pool', async () => {
  const path = await sandbox.seedCluster('halfway', {
    labels: { 'gketest-format': '1', 'gketest-expires': 'never' },
  });
  const taints = [{ key: 'role', value: 'db', effect: 'NO_SCHEDULE' }];
  const nodePool = { name: 'db', initialNodeCount: 4, config: { machineType: 'n2-standard-8', taints } };
  await sandbox.operate('POST', `${path}/nodePools`, { nodePool });
  const { resourceLabels } = await liveCluster(sandbox, 'halfway');
  const config = { name: 'halfway', pools: { db: { spot: true } } };
  await sandbox.fault({ kind: 'unknown-error', request: 'createPool' });
  await deploy(config, ['--replace'], 1);
  expect(await poolOf('halfway', 'db')).toBeUndefined();

  const env = { ...sandbox.cloudEnv, GKETEST_SANDBOX: '0', GKETEST_HOME: `${sandbox.folder}/other` };
  const { exitCode, stderr } = await sandbox.gketest(['deploy', ...given(config), '--replace'], { env });
  expect(exitCode, stderr).toBe(0);
  expect(await poolOf('halfway', 'db')).toMatchObject({
    ...nodePool,
    config: { ...nodePool.config, spot: true },
  });
  expect((await liveCluster(sandbox, 'halfway')).resourceLabels).toEqual({
    ...resourceLabels,
    'gketest-wait-for': 'none',
  });
});
