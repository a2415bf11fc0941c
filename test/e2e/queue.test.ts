import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { GkeCluster } from '../../src/index.js';
import { packageFile } from '../../src/package-files.js';
import { gate } from '../../src/process/wait.js';
import { eventually } from '../support/eventually.js';
import { type Subprocess, startSandbox, type TestSandbox } from '../support/sandbox.js';

const RATE_LIMIT = { callsPerSecond: 2, queueSize: 3, stableProbes: 2 };

let sandbox: TestSandbox;
let cluster: GkeCluster;

beforeAll(async () => {
  sandbox = await startSandbox();
  cluster = await GkeCluster.deploy(
    { name: 'queue', rateLimit: RATE_LIMIT },
    { sandbox: true, env: sandbox.env },
  );
});
afterAll(() => sandbox?.stop());

/** A read that can be picked out from what the API server received. */
const marked = (mark: string): string[] => ['get', '--raw', `/api/v1/nodes?labelSelector=!${mark}`];

const kubectl = (mark: string, ...flags: string[]): Subprocess =>
  sandbox.gketest(['kubectl', 'queue', ...flags, '--', ...marked(mark)]);

async function arrivals(mark: string): Promise<number[]> {
  const requests = await sandbox.apiRequests('queue');
  return requests.filter(({ uri }) => uri.endsWith(mark)).map(({ at }) => at);
}

/** Resolves once the process has written something like `pattern` to stderr. */
async function says(subprocess: Pick<Subprocess, 'stderr'>, pattern: RegExp): Promise<void> {
  let text = '';
  subprocess.stderr.on('data', (chunk) => {
    text += chunk;
  });
  await eventually(() => pattern.test(text));
}

test('the pace is held across processes', async () => {
  const launched = Date.now();
  const results = await Promise.all(Array.from({ length: 8 }, () => kubectl('paced')));
  expect(results.map(({ exitCode }) => exitCode)).toEqual(Array(8).fill(0));
  const times = (await arrivals('paced')).sort();
  expect(times).toHaveLength(8);
  // Only lower bounds, which a busy machine cannot break.
  for (const [place, at] of times.entries()) {
    expect(at - launched).toBeGreaterThanOrEqual((place * 1000) / RATE_LIMIT.callsPerSecond);
  }
});

test('a call waits out a resize in another process, and sees its result', async () => {
  await sandbox.configure({ operationSeconds: { resize: 3 } });
  const resize = sandbox.gketest(['resize', 'queue', '--pool', 'default-pool', '--nodes', '2']);
  onTestFinished(() => void resize.kill('SIGKILL'));
  await eventually(async () => (await sandbox.requests()).some(({ path }) => path.endsWith(':setSize')));
  // Frozen, it holds its pause for as long as the other calls take to start.
  resize.kill('SIGSTOP');
  const held = kubectl('held');
  await says(held, new RegExp(`paused: .*default-pool.*process ${resize.pid}`));
  const [impatient, unqueued] = await Promise.all([
    kubectl('impatient', '--timeout', '1s'),
    kubectl('unqueued', '--no-queue'),
  ]);
  expect(impatient).toMatchObject({ exitCode: 12, stderr: expect.stringMatching(/Timed out .* pause/) });
  expect(unqueued.exitCode).toBe(0);
  expect([await arrivals('held'), await arrivals('impatient')]).toEqual([[], []]);

  resize.kill('SIGCONT');
  expect((await resize).exitCode).toBe(0);
  expect(JSON.parse((await held).stdout).items).toHaveLength(2);
  const last = (await sandbox.apiRequests('queue')).at(-1);
  expect(last?.uri).toMatch(/held$/);
});

test("a pause lets its own callback's calls through, and ends when the callback throws", async () => {
  let held: Subprocess | undefined;
  const pause = cluster.pauseApi(async () => {
    held = kubectl('after-throw');
    await says(held, /paused/);
    await cluster.kubectl(marked('inside'));
    expect([(await arrivals('inside')).length, await arrivals('after-throw')]).toEqual([1, []]);
    throw new Error('the work failed');
  });
  await expect(pause).rejects.toThrow('the work failed');
  expect((await held)?.exitCode).toBe(0);
  expect(await arrivals('after-throw')).toHaveLength(1);
});

test("the library's helm waits out a pause, and then reaches the cluster", async () => {
  const list = (options) => cluster.helm(['list', '--namespace=marked', '--output=json'], options);
  const requests = async () =>
    (await sandbox.apiRequests('queue')).filter(({ uri }) => uri.includes('/namespaces/marked/'));
  const { opened, open: release } = gate();
  const paused = cluster.pauseApi(() => opened);
  await expect(list({ timeout: '1s' })).rejects.toMatchObject({
    code: 'timeout',
    message: expect.stringContaining('pauseApi'),
  });
  expect(await requests()).toEqual([]);
  release();
  await paused;
  expect(JSON.parse((await list()).stdout)).toEqual([]);
  expect(await requests()).not.toEqual([]);
});

test('behind a pause a full queue refuses, and the rest go on once its holder is killed', async () => {
  const program = join(sandbox.folder, 'holder.mjs');
  writeFileSync(
    program,
    `import { GkeCluster } from '${pathToFileURL(packageFile('dist', 'index.js'))}';
    const cluster = await GkeCluster.attach('queue', { sandbox: true });
    await cluster.pauseApi(() => new Promise(() => setInterval(() => console.error('holding'), 100)));`,
  );
  const holder = execa(process.execPath, [program], { env: sandbox.env, extendEnv: false, reject: false });
  onTestFinished(() => void holder.kill('SIGKILL'));
  await says(holder, /holding/);

  const waiting = ['a', 'b', 'c'].map((call) => cluster.kubectl(marked(`${call}-in-line`)));
  await expect(cluster.kubectl(marked('d-in-line'))).rejects.toMatchObject({ code: 'refused' });
  await expect(kubectl('e-in-line', '--timeout', '1s')).resolves.toMatchObject({ exitCode: 12 });
  expect(await arrivals('in-line')).toEqual([]);

  holder.kill('SIGKILL');
  await Promise.all(waiting);
  expect(await arrivals('in-line')).toHaveLength(3);
});

test('a token that the server refuses before its time is replaced', async () => {
  await sandbox.fault({ kind: 'token-expired' });
  const statuses = async () => (await sandbox.apiRequests('queue')).map(({ status }) => status);
  // The API server remembers a good token for ten seconds.
  do {
    const { pools } = await cluster.status();
    expect(pools).toMatchObject([{ readyNodes: pools[0].totalNodes }]);
  } while (!(await statuses()).includes(401));
  expect((await statuses()).at(-1)).toBe(200);
});
