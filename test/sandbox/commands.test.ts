import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

let sandbox: TestSandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterAll(() => sandbox.stop());

const json = async (line: string) =>
  JSON.parse((await sandbox.gketest(['sandbox', ...line.split(' '), '--json'])).stdout);

test('start changes the settings that it names, and no others', async () => {
  const { settings } = await json(
    'start --operation-seconds resize=7 --no-may-bind-roles --missing-zones a,b',
  );
  expect(settings).toMatchObject({
    operationSeconds: { resize: 7, createCluster: 0.02 },
    mayBindRoles: false,
    controlPlanes: false,
    missingZones: ['a', 'b'],
  });
});

test.each([
  'start --variation 2',
  'start --operation-seconds boot=1',
  'fault earthquake',
  'fault busy --request x',
])('%s is bad input', async (line) => {
  expect((await json(line)).error.code).toBe('bad-input');
});

test('faults are armed, shown with the clusters, and cleared', async () => {
  await sandbox.seedCluster('shown');
  await json('fault stockout --location us-east1-c --times always');
  const { stdout } = await sandbox.gketest(['sandbox', 'status']);
  expect(stdout).toMatch(/^shown +sandbox +us-east1-b +RUNNING/m);
  expect(stdout).toMatch(/^stockout +always +us-east1-c/m);
  expect((await json('fault --clear')).faults).toEqual([]);
});

test("env points a shell's gcloud at the sandbox, whatever it had set", async () => {
  await sandbox.seedCluster('found');
  const env = { ...sandbox.env, CLOUDSDK_AUTH_ACCESS_TOKEN: 'made-up' };
  const { stdout: exports } = await sandbox.gketest(['sandbox', 'env'], { env });
  const script = 'eval "$1"; gcloud container clusters list --format="value(name)"';
  const { stdout } = await execa('sh', ['-c', script, 'sh', exports], { env, extendEnv: false });
  expect(stdout.split('\n')).toContain('found');
});

test('stop may be repeated, and neither status nor listing faults starts it again', async () => {
  expect(await json('stop')).toEqual({ running: false, stopped: true });
  expect((await json('fault')).kinds).toContain('stockout');
  expect(await json('status')).toEqual({ running: false });
  expect(await json('stop')).toEqual({ running: false, stopped: false });
});
