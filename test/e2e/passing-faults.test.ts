// Faults that need not fail a job, and the expiry and name rules.
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { locationsOf, NO_KUBERNETES, reaperIn, requestsFor, untilEnded } from '../cli/run/support.js';
import { configArguments, gketestJson, liveCluster } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

const [B, C, WEST, EUROPE] = ['us-east1-b', 'us-east1-c', 'us-west1-a', 'europe-west1-b'];
const HOUR = 3600;
let sandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(async () => {
  await sandbox.clearFaults();
  await sandbox.configure({ clockOffsetSeconds: 0 });
});
afterAll(() => sandbox.stop());

function deploy(name, config, exitCode = 0, flags = []) {
  return gketestJson(
    sandbox,
    ['deploy', ...configArguments(sandbox, { name, waitFor: 'none', ...config }), ...flags],
    exitCode,
  );
}

function seed(name, hoursLeft, options = {}) {
  const expires = String(Math.round(Date.now() / 1000 + hoursLeft * HOUR));
  const labels = {
    'gketest-format': '1',
    'gketest-expires': expires,
    'gketest-run': name,
    'gketest-wait-for': 'none',
  };
  return sandbox.seedCluster(name, { labels, ...options });
}

async function hoursLeft(name) {
  const { resourceLabels: labels } = await liveCluster(sandbox, name);
  return Math.round((labels['gketest-expires'] - Date.now() / 1000) / HOUR);
}

describe('a create that fails', () => {
  test('moves on from an unhealthy cluster and from a location at its cap, leaving one cluster', async () => {
    await sandbox.fault({ kind: 'unhealthy', location: B });
    const message = `Your project already has the maximum number of clusters: (50) in location ${C}.`;
    await sandbox.fault({ kind: 'quota', location: C, message });
    await deploy('moves', { location: [B, C, WEST] });
    expect(await locationsOf(sandbox, 'moves')).toEqual([WEST]);
  });

  test('is made again in its one location after a race for the subnet', async () => {
    const message = "The resource 'subnetworks/default' is not ready.";
    await sandbox.fault({ kind: 'operation-error', request: 'createCluster', message });
    expect(await deploy('race', { location: B })).toMatchObject({ status: 'RUNNING' });
    expect(await requestsFor(sandbox, 'createCluster', 'race')).toHaveLength(2);
  });

  test('waits for capacity if the config says so', async () => {
    await sandbox.fault({ kind: 'quota' });
    const { stderr } = await deploy('patient', { location: B, waitForCapacity: '20m' });
    expect(stderr).toContain('Wait for capacity');
    expect(await locationsOf(sandbox, 'patient')).toEqual([B]);
  });

  test('is not rolled back over a token source that is away for a moment', async () => {
    const message = 'There was a problem refreshing your current auth tokens: upstream connect error';
    await sandbox.configure({ operationSeconds: 3 });
    await sandbox.fault({ kind: 'unknown-error', request: 'getOperation', message });
    await deploy('blip', { location: B }).finally(() => sandbox.configure({ operationSeconds: 0.02 }));
    expect(await requestsFor(sandbox, 'deleteCluster', 'blip')).toEqual([]);
  });

  test('after GKE has taken it is never passed off as nothing', async () => {
    await sandbox.fault({ kind: 'permission', request: 'getCluster', times: 'always' });
    const { exitCode, stderr } = await sandbox.gketest(['run', 'unseen', ...NO_KUBERNETES, '--', 'true']);
    expect(exitCode, stderr).toBe(15);
    expect(stderr).toContain('destroy unseen');
    await sandbox.clearFaults();
    await untilEnded(reaperIn(stderr));
    expect(await locationsOf(sandbox, 'unseen')).toEqual([]);
  });
});

test("a list of locations keeps destroy off a colleague's namesake", async () => {
  await seed('e2e', 1, { location: EUROPE });
  const file = configArguments(sandbox, { name: 'e2e', location: [B, C] });
  const { status, stderr } = await gketestJson(sandbox, ['destroy', ...file]);
  expect(status).toBe('absent');
  expect(stderr).toContain(EUROPE);
  await gketestJson(sandbox, ['destroy', 'e2e', '--location', B], 13);
  await seed('e2e', 1, { location: C });
  expect(await gketestJson(sandbox, ['destroy', ...file])).toMatchObject({ status: 'deleted' });
  expect(await locationsOf(sandbox, 'e2e')).toEqual([EUROPE]);
});

describe('expiry', () => {
  test("a run's covers its timeout, and a run inside it makes a cluster of its own", async () => {
    const gketest = [process.execPath, packageFile('bin', 'gketest.js')];
    const inner = [...gketest, 'run', ...NO_KUBERNETES, '--', ...gketest, 'list', '--json'];
    const args = ['run', 'outer', ...NO_KUBERNETES, '--ttl', '1h', '--timeout', '8h', '--', ...inner];
    const before = (await sandbox.state()).clusters.length;
    const { exitCode, stdout, stderr } = await sandbox.gketest(args, { env: { GKETEST_OWNER: 'nest' } });
    expect(exitCode, stderr).toBe(0);
    expect(stderr).toContain('shorter than the timeout');
    const during = JSON.parse(stdout).clusters.filter(({ owner }) => owner === 'nest');
    expect(during).toHaveLength(2);
    expect(Date.parse(during.find(({ name }) => name === 'outer').expiresAt)).toBeGreaterThan(
      Date.now() + 8 * HOUR * 1000,
    );
    expect((await sandbox.state()).clusters).toHaveLength(before);
  });

  test('--ttl takes effect on a cluster that has more than half of it left', async () => {
    await seed('renewed', 12);
    await gketestJson(sandbox, ['deploy', 'renewed', '--ttl', '20h']);
    expect(await hoursLeft('renewed')).toBe(20);
  });

  test("is counted by GKE's clock on a runner that is hours behind", async () => {
    await sandbox.configure({ clockOffsetSeconds: 5 * HOUR });
    await seed('late', 1, { project: 'behind' });
    await deploy('behind', { project: 'empty', location: B, ttl: '2h' });
    expect(await hoursLeft('behind')).toBe(7);
    await sandbox.configure({ clockOffsetSeconds: 9 * HOUR });
    await gketestJson(sandbox, ['extend', 'late', '--project', 'behind', '--ttl', '3h']);
    expect(await hoursLeft('late')).toBe(12);
  });
});
