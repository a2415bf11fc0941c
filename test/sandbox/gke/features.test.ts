// Features as the real gcloud asks for them. The tests share one cluster, in order.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from '../../support/eventually.js';
import { startSandbox, type TestSandbox } from '../../support/sandbox.js';

const PATH = '/v1/projects/sandbox/locations/us-east1-b/clusters/rich';
let sandbox: TestSandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterAll(() => sandbox.stop());

const idle = () =>
  eventually(async () => (await sandbox.operations()).every(({ status }) => status === 'DONE'));

async function container(line: string) {
  const { exitCode, stderr } = await sandbox.gcloud(['container', ...line.split(/\s+/), '--async']);
  expect(exitCode, stderr).toBe(0);
  await idle();
  return sandbox.api('GET', PATH);
}

test('a new cluster reads back what was asked for, in the older fields too', async () => {
  const live =
    await container(`clusters create rich --num-nodes=1 --network=ci --enable-ip-alias --enable-private-nodes
    --enable-master-authorized-networks --master-authorized-networks=203.0.113.0/24 --enable-dns-access
    --enable-dataplane-v2 --gateway-api=standard --stack-type=ipv4-ipv6 --addons=NodeLocalDNS
    --logging=NONE --monitoring=NONE --tags=web --scopes=cloud-platform --service-account=ci@sandbox.invalid`);
  const authorized = { enabled: true, cidrBlocks: [{ cidrBlock: '203.0.113.0/24' }] };
  expect(live).toMatchObject({
    networkConfig: {
      defaultEnablePrivateNodes: true,
      datapathProvider: 'ADVANCED_DATAPATH',
      gatewayApiConfig: { channel: 'CHANNEL_STANDARD' },
    },
    ipAllocationPolicy: { stackType: 'IPV4_IPV6' },
    privateClusterConfig: { enablePrivateNodes: true },
    masterAuthorizedNetworksConfig: authorized,
    controlPlaneEndpointsConfig: { ipEndpointsConfig: { authorizedNetworksConfig: authorized } },
    addonsConfig: {
      dnsCacheConfig: { enabled: true },
      gcePersistentDiskCsiDriverConfig: { enabled: true },
      httpLoadBalancing: { disabled: true },
      horizontalPodAutoscaling: { disabled: true },
    },
    loggingService: 'none',
    monitoringService: 'none',
    monitoringConfig: { managedPrometheusConfig: { enabled: true } },
    nodePools: [
      {
        networkConfig: { enablePrivateNodes: true },
        config: {
          tags: ['web'],
          serviceAccount: 'ci@sandbox.invalid',
          oauthScopes: expect.arrayContaining(['https://www.googleapis.com/auth/cloud-platform']),
        },
      },
    ],
  });
});

test('an update changes only what it names', async () => {
  await container('clusters update rich --update-addons=HttpLoadBalancing=ENABLED');
  await container('clusters update rich --disable-managed-prometheus');
  const live = await container(
    'clusters update rich --enable-master-authorized-networks --master-authorized-networks=198.51.100.0/24',
  );
  expect(live.addonsConfig.httpLoadBalancing).toEqual({});
  expect(live.addonsConfig.horizontalPodAutoscaling).toEqual({ disabled: true });
  expect([live.monitoringService, live.monitoringConfig.managedPrometheusConfig]).toEqual(['none', {}]);
  expect(live.controlPlaneEndpointsConfig).toMatchObject({
    dnsEndpointConfig: { allowExternalTraffic: true },
    ipEndpointsConfig: {
      enabled: true,
      authorizedNetworksConfig: { cidrBlocks: [{ cidrBlock: '198.51.100.0/24' }] },
    },
  });
});

test('workload identity and private nodes reach only later pools, until a pool is updated', async () => {
  const pool = `${PATH}/nodePools/default-pool`;
  const workloadMetadataConfig = { mode: 'GKE_METADATA' };
  await expect(sandbox.api('PUT', pool, { workloadMetadataConfig })).rejects.toThrow(
    'requires Workload Identity',
  );
  await container('clusters update rich --workload-pool=sandbox.svc.id.goog');
  await sandbox.operate('PUT', PATH, { update: { desiredDefaultEnablePrivateNodes: false } });
  await sandbox.operate('POST', `${PATH}/nodePools`, { nodePool: { name: 'later' } });
  const [first, later] = (await sandbox.api('GET', PATH)).nodePools;
  expect([first.config.workloadMetadataConfig, first.networkConfig.enablePrivateNodes]).toEqual([
    undefined,
    true,
  ]);
  expect(later).toMatchObject({
    config: { workloadMetadataConfig },
    networkConfig: { enablePrivateNodes: false },
  });

  const { machines } = await sandbox.state();
  const { progress } = await sandbox.operate('PUT', pool, { workloadMetadataConfig });
  expect((await sandbox.state()).machines).not.toContainEqual(machines[0]);
  expect(progress?.metrics).toContainEqual({ name: 'NODES_DONE', intValue: '1' });
});

test('clusters in one network get pod ranges of their own', async () => {
  const other = await sandbox.seedCluster('other', { cluster: { network: 'ci' } });
  const ranges = await Promise.all(
    [PATH, other].map(async (path) => (await sandbox.api('GET', path)).clusterIpv4Cidr),
  );
  expect(ranges).toEqual(['10.4.0.0/14', '10.8.0.0/14']);
});
