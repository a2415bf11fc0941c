// Runs inside `gketest run`, which names the cluster and destroys it if the suite does not get that far.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import * as assumptions from './assumptions.js';
import { describeCluster, exists, gcloud, get, kubectl, location, name, nodes } from './cloud.js';
import { configured, gketest, pathOf } from './gketest.js';

const json = async (...args) => JSON.parse((await gketest([...args, '--json'])).stdout);
const minorOf = (version) => Number(version.split('.')[1]);

/** The cloud resources that the cluster's workloads made, as arguments for `exists`. */
const made = [];

test('every pool has its nodes, with their taints', async () => {
  for (const pool of (await json('status')).pools)
    assert.equal((await nodes(pool.name)).length, pool.totalNodes);
  assert.deepEqual((await nodes('work'))[0].spec.taints, [
    { key: 'role', value: 'work', effect: 'NoSchedule' },
  ]);
});

test('a second deploy has nothing to do', async () => {
  const { stdout } = await configured('deploy', [name, '--location', location, '--dry-run', '--json']);
  assert.deepEqual(JSON.parse(stdout), { steps: [] });
});

test("a portable kubeconfig is an administrator's", async () => {
  const { kubeconfig } = await json('kubeconfig', '--portable', '--ttl', '1h');
  assert.equal(await kubectl(`--kubeconfig=${kubeconfig}`, 'auth', 'can-i', '*', '*'), 'yes');
});

test('a volume gets a disk, and a Service a load balancer', async () => {
  await kubectl('apply', '-f', pathOf('workloads.yaml'));
  await kubectl('wait', 'pod/holder', '--for=condition=Ready', '--timeout=10m');
  await kubectl('wait', 'service/front', '--for=jsonpath={.status.loadBalancer.ingress}', '--timeout=10m');
  const volume = await get('pv', (await get('pvc', 'data')).spec.volumeName);
  const [zone, , disk] = volume.spec.csi.volumeHandle.split('/').slice(-3);
  const address = (await get('service', 'front')).status.loadBalancer.ingress[0].ip;
  const [rule] = await gcloud('compute', 'forwarding-rules', 'list', `--filter=IPAddress=${address}`);
  made.push(
    ['disks', disk, `--zone=${zone}`],
    ['forwarding-rules', rule.name, `--region=${rule.region.split('/').at(-1)}`],
  );
  await assumptions.aboutDisk(await gcloud('compute', 'disks', 'describe', disk, `--zone=${zone}`));
  await assumptions.aboutLabels();
  await assumptions.aboutStreaming();
});

test('resize gives exactly that many nodes', async () => {
  for (const size of [2, 0]) {
    await json('resize', '--pool', 'work', '--nodes', String(size));
    assert.equal((await nodes('work')).length, size);
  }
});

test('upgrade takes every node to the next minor', async () => {
  const { upgrade } = await json('upgrade');
  assert.equal(minorOf(upgrade.to), minorOf(upgrade.from) + 1);
  const versions = (await nodes()).map(({ status }) => status.nodeInfo.kubeletVersion);
  assert.deepEqual([...new Set(versions)], [`v${upgrade.to}`]);
});

test('destroy takes the disk and the load balancer with it', async () => {
  await assumptions.aboutPools();
  const cluster = await describeCluster();
  assert.equal((await json('destroy')).status, 'deleted');
  await assumptions.aboutSubnet(cluster);
  assert.deepEqual(await Promise.all(made.map((resource) => exists(...resource))), [false, false]);
});

after(assumptions.aboutTheRest);
