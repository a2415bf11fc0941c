import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startSandbox, type TestSandbox } from '../../support/sandbox.js';

const CLUSTERS = '/v1/projects/sandbox/locations/us-east1-b/clusters';
let sandbox: TestSandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterAll(() => sandbox.stop());

const pool = (fields: object) => ({ nodePools: [{ name: 'default-pool', initialNodeCount: 1, ...fields }] });
const metadata = (entries: object) => ({ nodeConfig: { metadata: entries } });
const sixteenLargeValues = Object.fromEntries(
  [...'abcdefghijklmnop'].map((key) => [key, 'x'.repeat(32_768)]),
);

test.each([
  ['a long name', { name: 'a'.repeat(41) }, 'must be less than 40 characters'],
  ['capitals in a name', { name: 'Bad_Name' }, 'Invalid value for field "cluster.name"'],
  ['a bad pool name', pool({ name: 'Db' }), 'Invalid value for field "node_pool.name"'],
  ['capitals in a label', { resourceLabels: { a: 'B' } }, "Invalid field 'resource_labels.value'"],
  ['a label of 64 bytes', { resourceLabels: { a: 'é'.repeat(32) } }, 'must be less than 63 bytes'],
  ['a minor that is not on offer', { initialClusterVersion: '1.3' }, 'No valid versions with the prefix'],
  ['a patch that no channel has', { initialClusterVersion: '1.33.3-gke.1100' }, 'is unsupported'],
  ['an extended minor without its channel', { initialClusterVersion: '1.31' }, 'No valid versions'],
  ['a withdrawn patch', { initialClusterVersion: '1.33.1-gke.1' }, 'is unsupported'],
  [
    "another channel's patch",
    { initialClusterVersion: '1.33.6-gke.1400', releaseChannel: { channel: 'STABLE' } },
    'is unsupported',
  ],
  [
    'auto-upgrade off in a channel',
    { releaseChannel: { channel: 'REGULAR' }, ...pool({ management: { autoRepair: true } }) },
    'Auto_upgrade cannot be false when release_channel',
  ],
  ['a reserved metadata key', metadata({ 'startup-script': 'true' }), 'reserved'],
  ['a metadata value over 32 KB', metadata({ a: 'é'.repeat(16_385) }), 'larger than 32 KB'],
  ['metadata of 512 KB', metadata(sixteenLargeValues), 'less than 512 KB'],
  ['an unknown machine type', { nodeConfig: { machineType: 'huge' } }, 'Invalid machine type'],
  ['local SSDs on E2', { nodeConfig: { localSsdCount: 1 } }, 'e2-medium, local-ssd. features are not'],
  [
    'another count than a machine comes with',
    { nodeConfig: { machineType: 'c3-standard-8-lssd', localNvmeSsdBlockConfig: { localSsdCount: 1 } } },
    'should be one of .2.',
  ],
  [
    'a GPU on E2',
    { nodeConfig: { accelerators: [{ acceleratorType: 'nvidia-l4', acceleratorCount: 1 }] } },
    'e2-medium, nvidia-l4. features are not',
  ],
  [
    'a persistent disk on N4',
    { nodeConfig: { machineType: 'n4-standard-2', diskType: 'pd-ssd' } },
    'not compatible',
  ],
  [
    'a containerd key that the version lacks',
    { nodeConfig: { containerdConfig: { writableCgroups: { enabled: true } } } },
    'writableCgroups requires node version 1.34.1',
  ],
  ['a Docker image type', { nodeConfig: { imageType: 'ubuntu' } }, 'is not supported'],
  ['min above max', pool({ autoscaling: { enabled: true, minNodeCount: 3, maxNodeCount: 2 } }), 'at least'],
  [
    'both kinds of limit',
    pool({ autoscaling: { enabled: true, maxNodeCount: 2, totalMaxNodeCount: 2 } }),
    'both',
  ],
  ['provisioning without limits', { autoscaling: { enableNodeAutoprovisioning: true } }, 'Resource limits'],
  ["another region's zone", { locations: ['us-west1-a'] }, 'not a valid zone'],
  ['a wrong type', { resourceLabels: ['a'] }, "Invalid value at 'cluster.resourceLabels'"],
  ['Autopilot in a zone', { autopilot: { enabled: true } }, 'Autopilot clusters must be regional'],
  ['an unknown feature', { enableTpu: true }, 'does not implement enableTpu'],
  [
    "another project's workload pool",
    { workloadIdentityConfig: { workloadPool: 'x.svc.id.goog' } },
    'is invalid',
  ],
  [
    'dual stack without Dataplane V2',
    { ipAllocationPolicy: { stackType: 'IPV4_IPV6' } },
    'requires Dataplane V2',
  ],
  [
    'dual stack in the default network',
    {
      ipAllocationPolicy: { stackType: 'IPV4_IPV6' },
      networkConfig: { datapathProvider: 'ADVANCED_DATAPATH' },
    },
    'custom mode network',
  ],
  [
    'an authorized network with host bits',
    { masterAuthorizedNetworksConfig: { enabled: true, cidrBlocks: [{ cidrBlock: '203.0.113.7/24' }] } },
    'not a valid CIDR',
  ],
  ['capitals in a tag', { nodeConfig: { tags: ['Web'] } }, 'Invalid value for field "tags"'],
  ['a service account without a domain', { nodeConfig: { serviceAccount: 'ci' } }, 'does not exist'],
  ['an unknown scope', { nodeConfig: { oauthScopes: ['storage'] } }, 'scopes are invalid'],
  ['blue-green upgrades', pool({ upgradeSettings: { strategy: 'BLUE_GREEN' } }), 'does not implement'],
])('%s is refused, and nothing is made', async (_, fields, message) => {
  const cluster = { name: 'refused', initialNodeCount: 1, ...fields };
  await expect(sandbox.api('POST', CLUSTERS, { cluster })).rejects.toThrow(new RegExp(`^400: .*${message}`));
  expect((await sandbox.state()).clusters.map(({ name }) => name)).not.toContain(cluster.name);
});

test.each([
  ['neither', {}, 'REGULAR', '1.33.5-gke.1200'],
  ['minor', { initialClusterVersion: '1.33' }, 'STABLE', '1.33.4-gke.1000'],
  ['newest-minor', { initialClusterVersion: '1.36' }, 'REGULAR', '1.36.1-gke.1120000'],
  [
    'extended',
    { initialClusterVersion: '1.31', releaseChannel: { channel: 'EXTENDED' } },
    'EXTENDED',
    '1.31.14-gke.1200',
  ],
  ['new-patch', { initialClusterVersion: '1.33.6-gke.1400' }, 'RAPID', '1.33.6-gke.1400'],
  [
    'none',
    { initialClusterVersion: '1.33', releaseChannel: { channel: 'UNSPECIFIED' } },
    undefined,
    '1.33.6-gke.1400',
  ],
])('enrolment follows the version and channel asked for: %s', async (name, cluster, channel, version) => {
  const live = await sandbox.api('GET', await sandbox.seedCluster(name, { cluster }));
  expect([live.releaseChannel.channel, live.currentMasterVersion]).toEqual([channel, version]);
});

test('the control plane goes first, one minor at a time, and never three ahead of a pool', async () => {
  const path = await sandbox.seedCluster('order', {
    cluster: { initialClusterVersion: '1.31', releaseChannel: { channel: 'UNSPECIFIED' } },
  });
  const update = (fields: object) => sandbox.operate('PUT', path, { update: fields });
  await expect(update({ desiredMasterVersion: '1.33' })).rejects.toThrow(
    'more than a minor version at a time',
  );
  await expect(update({ desiredNodeVersion: '1.32' })).rejects.toThrow(
    'cannot be greater than current master',
  );
  await update({ desiredMasterVersion: '1.32' });
  await update({ desiredMasterVersion: '1.33' });
  await expect(update({ desiredMasterVersion: '1.32' })).rejects.toThrow('not newer');
  await expect(update({ desiredMasterVersion: '1.34' })).rejects.toThrow('within two minor versions');
  await update({ desiredMasterVersion: '1.33.5-gke.1200' });
  await update({ desiredNodeVersion: '-' });
  expect((await sandbox.api('GET', path)).nodePools[0].version).toBe('1.33.5-gke.1200');
});

test('labels are replaced as a whole, and only with the current fingerprint', async () => {
  const path = await sandbox.seedCluster('labels', { labels: { a: '1' } });
  const { labelFingerprint } = await sandbox.api('GET', path);
  const set = () =>
    sandbox.operate('POST', `${path}:setResourceLabels`, { resourceLabels: { b: '' }, labelFingerprint });
  await set();
  expect((await sandbox.api('GET', path)).resourceLabels).toEqual({ b: '' });
  await expect(set()).rejects.toThrow('fingerprint mismatch');
});

test('replies have what GKE adds, and lack what it leaves out', async () => {
  const path = await sandbox.seedCluster('shape', {
    cluster: {
      // As Terraform sends them.
      autopilot: { enabled: false },
      secretManagerConfig: { enabled: false },
      ipAllocationPolicy: { createSubnetwork: true, clusterIpv4CidrBlock: '/21', nodeIpv4CidrBlock: '/26' },
      ...pool({ initialNodeCount: 0, config: { imageType: 'cos_containerd', spot: false } }),
    },
  });
  const live = await sandbox.api('GET', path.replace('/v1/', '/v1beta1/'));
  expect(live).toMatchObject({
    id: expect.stringMatching(/^[0-9a-f]{64}$/),
    clusterIpv4Cidr: expect.stringMatching(/^10\.\d+\.\d+\.0\/21$/),
    subnetwork: expect.stringMatching(/^gke-shape-subnet-/),
    defaultMaxPodsConstraint: { maxPodsPerNode: '110' },
  });
  expect(live.nodePools[0].config).toMatchObject({
    imageType: 'COS_CONTAINERD',
    metadata: { 'disable-legacy-endpoints': 'true' },
    resourceLabels: { 'goog-gke-node-pool-provisioning-model': 'on-demand' },
  });
  expect(live.nodePools[0]).not.toHaveProperty('initialNodeCount');
  expect(live.nodePools[0].config).not.toHaveProperty('spot');
});

test('a pod range of /21 holds eight nodes, and the ninth fails its operation', async () => {
  const path = await sandbox.seedCluster('tight', {
    cluster: { initialNodeCount: 8, ipAllocationPolicy: { clusterIpv4CidrBlock: '/21' } },
  });
  const nodePool = { name: 'more', initialNodeCount: 1 };
  expect((await sandbox.operate('POST', `${path}/nodePools`, { nodePool })).statusMessage).toContain(
    'IP_SPACE_EXHAUSTED',
  );
  const { nodePools } = await sandbox.api('GET', path);
  expect(nodePools).toMatchObject([{ status: 'RUNNING' }, { status: 'ERROR' }]);
});

describe('while operations run', () => {
  const hold = (request: 'createCluster' | 'createPool', cluster: string) =>
    sandbox.fault({ kind: 'slow-operation', request, cluster, seconds: 3600, times: 'always' });

  test('a cluster that is being created has no endpoint, and cannot be deleted or made again', async () => {
    await hold('createCluster', 'young');
    const create = () => sandbox.api('POST', CLUSTERS, { cluster: { name: 'young', initialNodeCount: 1 } });
    expect(await create()).toMatchObject({
      status: 'RUNNING',
      operationType: 'CREATE_CLUSTER',
      targetLink: expect.stringMatching(/\/projects\/\d{12}\/zones\/us-east1-b\/clusters\/young$/),
    });
    const live = await sandbox.api('GET', `${CLUSTERS}/young`);
    expect([live.status, live.endpoint]).toEqual(['PROVISIONING', undefined]);
    await expect(sandbox.api('DELETE', `${CLUSTERS}/young`)).rejects.toThrow('is currently creating cluster');
    await expect(create()).rejects.toThrow(/^409: Already exists/);
  });

  test('five pools change side by side; a sixth, the same pool and the cluster must wait', async () => {
    const path = await sandbox.seedCluster('busy');
    await hold('createPool', 'busy');
    const add = (name: string) => sandbox.api('POST', `${path}/nodePools`, { nodePool: { name } });
    const [first] = await Promise.all([...'abcde'].map(add));
    expect(first.targetLink).toMatch(/\/clusters\/busy\/nodePools\/a$/);
    await expect(add('f')).rejects.toThrow(/^429: .*concurrent operations quota/);
    await expect(sandbox.api('POST', `${path}/nodePools/a:setSize`, { nodeCount: 2 })).rejects.toThrow(
      `400: Cluster is running incompatible operation ${first.name}`,
    );
    await expect(sandbox.api('DELETE', path)).rejects.toThrow('incompatible operation');
  });
});
