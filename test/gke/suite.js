// Runs inside `gketest run`, which names the cluster and destroys it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { execa } from 'execa';
import { CONFIG, gketest } from './gketest.js';

const json = async (...args) => JSON.parse((await gketest([...args, '--json'])).stdout);
const minorOf = (version) => Number(version.split('.')[1]);

/** Through plain kubectl and the kubeconfig that gketest wrote. */
async function nodes(pool) {
  const selector = pool ? ['-l', `cloud.google.com/gke-nodepool=${pool}`] : [];
  return JSON.parse((await execa('kubectl', ['get', 'nodes', '-o', 'json', ...selector])).stdout).items;
}

test('every pool has its nodes, with their taints', async () => {
  assert.equal((await nodes()).length, 2);
  assert.deepEqual((await nodes('work'))[0].spec.taints, [
    { key: 'role', value: 'work', effect: 'NoSchedule' },
  ]);
});

test('a second deploy has nothing to do', async () => {
  assert.deepEqual(await json('deploy', '-f', CONFIG, '--dry-run'), { steps: [] });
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
  assert.deepEqual(
    (await nodes()).map(({ status }) => status.nodeInfo.kubeletVersion),
    [`v${upgrade.to}`],
  );
});
