import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { knownClusters, privateKubeconfig, rateLimitOf } from '../../src/kube/cluster-folder.js';
import { mergeCredentials, removeCredentials, writeCredentials } from '../../src/kube/credentials.js';
import { readKubeconfig } from '../../src/kube/kubeconfig/read.js';
import { run } from '../../src/process/run.js';
import { CONTEXT, REF, testSite } from './support/site.js';

const server = 'https://127.0.0.1:9';
const OTHER = { ...REF, name: 'other' };

test('everything written is for the owner alone, and found again by name', async () => {
  const site = await testSite();
  const scoped = { ...REF, project: 'example.com:proj' };
  await writeCredentials(site, scoped, { server });
  await writeCredentials(site, { ...REF, name: 'not-ci' }, { server });
  expect(await knownClusters(site, 'ci')).toEqual([scoped]);
  expect(privateKubeconfig(site, scoped)).not.toContain(':');
  for (const name of ['.', ...readdirSync(site.home, { recursive: true, encoding: 'utf8' })]) {
    expect(statSync(join(site.home, name)).mode & 0o077, name).toBe(0);
  }
});

test("writing again keeps the stored rate and the user's namespace, and repairs a broken file", async () => {
  const site = await testSite();
  const path = privateKubeconfig(site, REF);
  const kubectl = (...args: string[]) => run(['kubectl', `--kubeconfig=${path}`, 'config', ...args], site);
  await writeCredentials(site, REF, { server, rateLimit: { callsPerSecond: 2 } });
  await kubectl('set-context', '--current', '--namespace=tests');
  await writeCredentials(site, REF, { server: `${server}9` });
  expect(rateLimitOf(site, REF)).toEqual({ callsPerSecond: 2, queueSize: 1000, stableProbes: 5 });
  const { stdout } = await kubectl('view', '-o=jsonpath={..namespace} {..server}');
  expect(stdout).toBe(`tests ${server}9`);
  writeFileSync(path, 'clusters: [');
  await writeCredentials(site, REF, { server });
  expect(readKubeconfig(path).config['current-context']).toBe(CONTEXT);
});

test('removal cleans every file that was merged into, and only warns of one that is broken', async () => {
  const site = await testSite();
  const [first, second, broken] = [join(site.folder, 'a'), join(site.folder, 'b'), join(site.folder, 'c')];
  for (const ref of [REF, OTHER]) await writeCredentials(site, ref, { server });
  for (const path of [broken, first, second]) await mergeCredentials(site, REF, path);
  await mergeCredentials(site, OTHER, second);
  writeFileSync(broken, 'users: [');

  await removeCredentials(site, REF, String(site.env.KUBECONFIG));
  expect(readKubeconfig(first).config).toMatchObject({ users: [], 'current-context': '' });
  expect(readFileSync(second, 'utf8')).not.toContain(CONTEXT);
  expect(readKubeconfig(second).config['current-context']).toBe('gke_proj_us-east1-b_other');
  expect(site.events).toEqual([{ type: 'warning', message: expect.stringContaining(broken) }]);
  expect(existsSync(String(site.env.KUBECONFIG))).toBe(false);
  expect(readdirSync(join(site.home, 'clusters'))).toEqual(['proj_us-east1-b_other']);
});

test("without the user's kubeconfig, removal touches none of the user's files", async () => {
  const site = await testSite();
  const path = join(site.folder, 'config');
  await writeCredentials(site, REF, { server });
  await mergeCredentials(site, REF, path);
  await removeCredentials(site, REF);
  expect(readKubeconfig(path).config['current-context']).toBe(CONTEXT);
});

test("one cluster's private kubeconfig is never turned to another", async () => {
  const site = await testSite();
  for (const ref of [REF, OTHER]) await writeCredentials(site, ref, { server });
  await mergeCredentials(site, OTHER, privateKubeconfig(site, REF));
  expect(readKubeconfig(privateKubeconfig(site, REF)).config['current-context']).toBe(CONTEXT);
  expect(site.events).toMatchObject([{ type: 'warning' }]);
});
