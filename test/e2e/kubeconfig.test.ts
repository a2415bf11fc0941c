import { chmodSync, copyFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { GkeCluster } from '../../src/index.js';
import { run } from '../../src/process/run.js';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { gketestJson } from '../support/outcomes.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

const OURS = { 'gketest-format': '1', 'gketest-run': 'abc', 'gketest-expires': 'never' };
const HOUR = 3_600_000;

let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
  const cluster = { autopilot: { enabled: true }, ipAllocationPolicy: { useIpAliases: true } };
  await sandbox.seedCluster('auto', { location: 'us-east1', labels: OURS, controlPlane: true, cluster });
});
afterAll(() => sandbox?.stop());

const portable = (name: string, ...flags: string[]): string[] => ['kubeconfig', name, '--portable', ...flags];
const writes = async (): Promise<string[]> =>
  (await sandbox.apiRequests('auto'))
    .filter(({ verb }) => !['get', 'list'].includes(verb))
    .map(({ uri }) => uri);
const hoursUntil = (time: string): number => Math.round((Date.parse(time) - Date.now()) / HOUR);

test('a dry run shows the steps, and changes and writes nothing', async () => {
  const { steps } = await gketestJson(sandbox, portable('auto', '--dry-run'));
  expect(steps.map(({ command }) => command.slice(0, 2).join(' '))).toEqual([
    'kubectl apply',
    'kubectl create',
  ]);
  expect(await writes()).toEqual([]);
  expect(existsSync(join(sandbox.folder, 'state', 'sandbox', 'clusters'))).toBe(false);
});

test("on Autopilot too, a copy of the file is an administrator's, with kubectl alone", async () => {
  const { stdout: file, stderr } = await sandbox.gketest(portable('auto'));
  expect(statSync(file).mode & 0o777, stderr).toBe(0o600);
  expect(readFileSync(file, 'utf8')).not.toMatch(/ya29|exec|gcloud/);
  expect(existsSync(String(sandbox.env.KUBECONFIG))).toBe(false);

  const copy = join(sandbox.folder, 'elsewhere');
  copyFileSync(file, copy);
  const { paths } = await ensureTools(['kubectl'], { env: sandbox.env, emit: () => {} });
  const env = { KUBECONFIG: copy, HOME: sandbox.folder };
  expect((await run([paths.kubectl, 'auth', 'can-i', '*', '*'], { env })).stdout).toBe('yes\n');
  expect((await sandbox.apiRequests('auto')).at(-1)?.user).toBe(
    'system:serviceaccount:gketest-system:portable',
  );
});

test('the library writes it anew for the time asked, and private again', async () => {
  const cluster = await GkeCluster.attach('auto', { sandbox: true, env: sandbox.env });
  const first = await cluster.writePortableKubeconfig();
  chmodSync(first.kubeconfig, 0o644);
  const second = await cluster.writePortableKubeconfig({ ttl: '1d' });
  expect([first.expiresAt, second.expiresAt].map(hoursUntil)).toEqual([4, 24]);
  expect(statSync(second.kubeconfig).mode & 0o777).toBe(0o600);
});

test('a time that the cluster cuts short is said', async () => {
  const { expiresAt, stderr } = await gketestJson(sandbox, portable('auto', '--ttl', '30d'));
  expect(hoursUntil(expiresAt)).toBe(48);
  expect(stderr).toContain('for 2d at most');
});

test("the DNS endpoint and a stranger's cluster are refused, with the reason", async () => {
  const cluster = { controlPlaneEndpointsConfig: { dnsEndpointConfig: { allowExternalTraffic: true } } };
  await sandbox.seedCluster('named', { labels: { ...OURS, 'gketest-endpoint': 'dns' }, cluster });
  await sandbox.seedCluster('theirs');
  expect((await gketestJson(sandbox, portable('named'), 14)).error.message).toContain('DNS endpoint');
  expect((await gketestJson(sandbox, portable('theirs'), 14)).error.hint).toContain('--force');
});

test.each([
  [portable('auto', '--ttl', '5m'), '10m'],
  [portable('auto', '--kubeconfig', 'mine'), 'cannot be used with'],
  [['kubeconfig', 'auto', '--ttl', '1h'], '--portable'],
])('%j is bad input', async (args, said) => {
  expect(await sandbox.gketest(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(said) });
});

test('the ordinary kubeconfig is planned and written with one read of the cluster', async () => {
  const mine = String(sandbox.env.KUBECONFIG);
  const { steps } = await gketestJson(sandbox, ['kubeconfig', 'auto', '--dry-run']);
  expect(steps).toEqual([
    { description: expect.stringMatching(/^Write .*kubeconfig$/), command: [] },
    { description: expect.stringContaining(`into ${mine}`), command: [] },
  ]);
  expect(existsSync(mine)).toBe(false);

  const before = (await sandbox.requests()).length;
  const { context } = await gketestJson(sandbox, ['kubeconfig', 'auto']);
  expect(readFileSync(mine, 'utf8')).toContain(context);
  expect((await sandbox.requests()).slice(before).filter(({ kind }) => /Cluster/.test(kind))).toHaveLength(1);
});
