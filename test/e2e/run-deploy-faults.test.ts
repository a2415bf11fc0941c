// How the deploy behind `run` and `deploy` meets a cloud that fails.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { locationsOf, reaperIn, requestsFor, untilEnded } from '../cli/run/support.js';
import { configArguments, gketestJson } from '../support/outcomes.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

const [EAST_B, EAST_C, CENTRAL] = ['us-east1-b', 'us-east1-c', 'us-central1-a'];
const WITH_POOL = { pools: { db: { nodes: 1 } } };
let sandbox: TestSandbox;

function deploy(name: string, config: object, exitCode = 0, flags: string[] = []) {
  const file = configArguments(sandbox, { name, waitFor: 'none', ...config });
  return gketestJson(sandbox, ['deploy', ...file, ...flags], exitCode);
}

async function triedIn(name: string): Promise<unknown[]> {
  return (await requestsFor(sandbox, 'createCluster', name)).map(({ path }) => path.split('/').at(-2));
}

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

describe('a list of locations', () => {
  test('moves on after a stockout of the cluster or of a pool, and deletes the remains', async () => {
    await sandbox.fault({ kind: 'stockout', location: EAST_B, seconds: 3 });
    await sandbox.fault({ kind: 'stockout', location: EAST_C, pool: 'db' });
    const { location } = await deploy('stockout', { location: [EAST_B, EAST_C, CENTRAL], ...WITH_POOL });
    expect(location).toBe(CENTRAL);
    expect(await locationsOf(sandbox, 'stockout')).toEqual([CENTRAL]);
  });

  test('skips the region whose quota is used up, and exits 11 with the metric', async () => {
    await sandbox.fault({ kind: 'quota', times: 'always' });
    const { error } = await deploy('quota', { location: [EAST_B, EAST_C, CENTRAL] }, 11);
    expect(error).toMatchObject({ code: 'no-capacity', message: expect.stringContaining('quota CPUS') });
    expect(await triedIn('quota')).toEqual([EAST_B, CENTRAL]);
  });

  test('does not retry a lack of addresses in the same region', async () => {
    await sandbox.fault({ kind: 'addresses' });
    const { error } = await deploy('addresses', { location: [EAST_B, EAST_C] }, 11);
    expect(error.message).toContain('IP_SPACE_EXHAUSTED');
    expect(await triedIn('addresses')).toEqual([EAST_B]);
    expect(await locationsOf(sandbox, 'addresses')).toEqual([]);
  });

  test('keeps the cluster that came up, and exits 15, if the remains cannot be deleted', async () => {
    await sandbox.fault({ kind: 'stockout', location: EAST_B });
    await sandbox.fault({ kind: 'permission', request: 'deleteCluster' });
    const { error } = await deploy('half', { location: [EAST_B, EAST_C] }, 15);
    expect(error.message).toContain(`is up in ${EAST_C}`);
    expect(error.hint).toContain(`destroy half --project sandbox --location ${EAST_B}`);
    expect(await locationsOf(sandbox, 'half')).toEqual([EAST_B, EAST_C]);
  });

  test('does not wait for a stockout that takes 35 minutes, given attemptTimeout', async () => {
    await using own = await startSandbox({ controlPlanes: false });
    await own.fault({ kind: 'stockout', location: EAST_B, seconds: 2100 });
    const config = { name: 'slow', waitFor: 'none', location: [EAST_B, EAST_C], attemptTimeout: '3s' };
    const { location, stderr } = await gketestJson(own, ['deploy', ...configArguments(own, config)]);
    expect(location).toBe(EAST_C);
    expect(stderr).toContain(`The unfinished cluster in ${EAST_B} is handed to`);
    await own.stop();
    await untilEnded(reaperIn(stderr));
  });
});

describe('a create whose reply is lost', () => {
  test.each(['dropped-reply', 'lost-reply', 'unavailable'] as const)(
    'makes one cluster, which run knows as its own: %s',
    async (kind) => {
      await sandbox.fault({ kind, request: 'createCluster' });
      const { exitCode, stderr } = await sandbox.gketest([
        'run',
        kind,
        '--set',
        'waitFor=none',
        '--',
        'true',
      ]);
      expect(exitCode, stderr).toBe(0);
      const creates = (await sandbox.operations()).filter(
        (operation) => operation.cluster === kind && operation.operationType === 'CREATE_CLUSTER',
      );
      expect(creates).toHaveLength(1);
      expect(await locationsOf(sandbox, kind)).toEqual([]);
    },
  );
});

describe('a failed deploy', () => {
  test('deletes a cluster only if it created it, also when two of one name race', async () => {
    await sandbox.fault({ kind: 'slow-operation', request: 'createCluster', seconds: 4 });
    await sandbox.fault({ kind: 'quota', pool: 'db', times: 'always' });
    const base = ['deploy', 'race', '--set', 'waitFor=none'];
    const [plain, failing] = await Promise.all([
      sandbox.gketest([...base, '--set', 'labels.by=plain']),
      sandbox.gketest([...base, '--set', 'pools.db.nodes=1']),
    ]);
    expect(failing.exitCode, failing.stderr).toBe(11);
    const winner = (await requestsFor(sandbox, 'createCluster', 'race')).find(({ status }) => status === 200);
    if (JSON.stringify(winner?.body).includes('plain')) {
      expect(plain.exitCode, plain.stderr).toBe(0);
      expect(await requestsFor(sandbox, 'deleteCluster', 'race')).toEqual([]);
    } else {
      expect(failing.stderr).toContain('Delete cluster race');
      expect(plain.stderr).not.toContain('Delete cluster race');
    }
  });

  test('keeps the cluster on request, and a rerun that fails removes only its own broken pool', async () => {
    await sandbox.fault({ kind: 'quota', pool: 'db' });
    const { stderr } = await deploy('kept', WITH_POOL, 11, ['--keep-on-failure']);
    expect(stderr).toContain('destroy kept');

    await sandbox.fault({ kind: 'stockout', pool: 'db' });
    await deploy('kept', WITH_POOL, 11);
    const cluster = await sandbox.api('GET', `/v1/projects/sandbox/locations/${EAST_B}/clusters/kept`);
    expect(cluster.nodePools).toMatchObject([{ name: 'default-pool' }]);
  });

  test("says why GKE's operation failed, tries no other location, and leaves nothing", async () => {
    await sandbox.fault({ kind: 'operation-error', request: 'createCluster' });
    const { error } = await deploy('erred', { location: [EAST_B, EAST_C] }, 1);
    expect(error.message).toContain('a reason that GKE does not give');
    expect([await triedIn('erred'), await locationsOf(sandbox, 'erred')]).toEqual([[EAST_B], []]);
  });

  test('deletes a cluster whose create request is still unanswered at the deadline', async () => {
    await sandbox.fault({ kind: 'slow-reply', request: 'createCluster', seconds: 600 });
    await deploy('unanswered', { location: EAST_B }, 12, ['--timeout', '15s']);
    expect([await triedIn('unanswered'), await locationsOf(sandbox, 'unanswered')]).toEqual([[EAST_B], []]);
  });

  test('saves diagnostics first, and exits 15 if its rollback fails', async () => {
    await sandbox.fault({ kind: 'unhealthy' });
    await sandbox.fault({ kind: 'permission', request: 'deleteCluster' });
    const { error } = await deploy('stuck', {}, 15, ['--artifacts', 'logs']);
    expect(error.message).toMatch(/health checks[\s\S]*could not be deleted/);
    expect(error.hint).toBe(`gketest --sandbox destroy stuck --project sandbox --location ${EAST_B}`);
    expect(readFileSync(join(sandbox.folder, 'logs', 'operations.json'), 'utf8')).toContain('health checks');
  });
});

test('a teardown for a cluster that was never made exits 0', async () => {
  expect(await gketestJson(sandbox, ['destroy', 'never-made'])).toMatchObject({ status: 'absent' });
});
