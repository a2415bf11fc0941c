import { GkeCluster } from 'gketest';
import { expect, inject, test } from 'vitest';

const { name, ...where } = inject('cluster');
const cluster = await GkeCluster.attach(name, where);

test('the database pool has its nodes', async () => {
  const { stdout } = await cluster.kubectl(['get', 'nodes', '-l', 'role=db', '-o', 'json']);
  expect(JSON.parse(stdout).items.length).toBeGreaterThanOrEqual(2);
});

test('the cluster is healthy', async () => {
  expect((await cluster.check()).problems).toEqual([]);
});
