// Traps in kubectl and gcloud hold each call at the step that matters, so no outcome depends on timing.
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { GkeCluster } from '../../src/index.js';
import { newJob } from '../action/runner.js';
import { untilGone } from '../cli/run/support.js';
import { claimIn, deleteAll, kube, living, machine, seedStock } from '../stock/rig.js';
import { eventually } from '../support/eventually.js';
import { liveCluster } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

const atClaim = (how) => ['kubectl', '*patch*free*', how];
const atLabels = (how) => ['gcloud', '*--update-labels*', how];

let sandbox;

/** Starts commands, and lets them go on together once each is held. */
async function race(trap, commands) {
  const machines = commands.map(() => machine(sandbox, trap));
  const results = machines.map((each, index) => each.json(commands[index]));
  await Promise.all(machines.map((each) => each.reached()));
  for (const each of machines) each.release();
  return Promise.all(results);
}

async function killAt(trap, args) {
  const doomed = machine(sandbox, trap);
  const running = doomed.gketest(args);
  await doomed.reached();
  running.kill('SIGKILL');
  await new Promise((resolve) => running.once('exit', resolve));
}

beforeAll(async () => {
  sandbox = await startSandbox();
});

afterEach(() => deleteAll(sandbox));
afterAll(() => sandbox.stop());

test('of more jobs than clusters, each gets its own, and the last creates one', async () => {
  const config = await seedStock(sandbox, 'few', ['few-a', 'few-b']);
  const jobs = await race(
    atClaim('before'),
    ['one', 'two', 'three'].map((name) => ['deploy', name, ...config]),
  );
  const [cold, ...others] = jobs.filter(({ fromStock }) => !fromStock);
  expect(others).toEqual([]);
  expect(cold.stderr).toContain('Stock few has no ready cluster (2 taken), so a cluster is created.');
  expect(jobs.map(({ name }) => name).sort()).toEqual(['few-a', 'few-b', cold.name]);
  expect(jobs.map(({ alias, name }) => alias ?? name)).toEqual(['one', 'two', 'three']);
});

test('two deploys of one name take one cluster', async () => {
  const config = await seedStock(sandbox, 'twin', ['twin-a', 'twin-b']);
  const args = ['deploy', 'same', ...config];
  const [first, second] = await race(atClaim('before'), [args, args]);
  expect(first).toMatchObject({ name: second.name, alias: 'same' });
  const [spare] = (await living(sandbox)).filter((name) => name !== first.name);
  expect(await claimIn(sandbox, spare)).toMatchObject({ holder: 'free' });

  // They cannot meet at a claim if they look in different stocks.
  const elsewhere = await seedStock(sandbox, 'other', ['other-a']);
  const rivals = await race(
    atLabels('after'),
    [config, elsewhere].map((file) => ['deploy', 'rival', ...file]),
  );
  expect(rivals[0].name).toBe(rivals[1].name);
  expect(await living(sandbox)).toEqual([first.name, rivals[0].name].sort());
});

test('two calls with one runId do not share a cluster', async () => {
  await seedStock(sandbox, 'pair', ['pair-a']);
  await sandbox.fault({ kind: 'unknown-error', request: 'createCluster', message: 'It came to a create.' });
  const config = { location: 'us-east1-b', holdVersions: false, stock: { name: 'pair' } };
  const machines = [0, 1].map(() => machine(sandbox, atClaim('before')));
  const calls = machines.map(({ env }) => GkeCluster.deploy(config, { env, runId: 'job-1' }));
  const outcomes = Promise.all(calls.map((call) => call.then(({ name }) => name, String)));
  await Promise.all(machines.map((each) => each.reached()));
  for (const each of machines) each.release();
  expect((await outcomes).sort()).toEqual([expect.stringContaining('It came to a create.'), 'pair-a']);
  expect(await living(sandbox)).toEqual(['pair-a']);
});

test("the Action's post step destroys its cluster from a stock, also one that it had only claimed", async () => {
  const [, file] = await seedStock(sandbox, 'flow', ['flow-a', 'flow-b']);
  const inputs = { config: join(sandbox.folder, file) };
  const doomed = machine(sandbox, atClaim('after'));
  const killed = newJob(sandbox.folder, doomed.env).uses(inputs);
  await doomed.reached();
  killed.child.kill('SIGKILL');
  doomed.release();

  const step = newJob(sandbox.folder, machine(sandbox).env).uses(inputs);
  const { outputs, log } = await step.ended;
  expect(outputs, log).toMatchObject({ fromStock: 'true' });
  expect((await killed.post('cancelled')).summary).toMatch(/Cluster flow-. is deleted/);
  expect(await living(sandbox)).toEqual([outputs.name]);
  await step.post('success');
  expect(await living(sandbox)).toEqual([]);
});

test('a run that is cancelled while its claim is on the way has the cluster deleted', async () => {
  const config = await seedStock(sandbox, 'quit', ['quit-a']);
  const job = machine(sandbox, atClaim('after'));
  const running = job.gketest(['run', ...config, '--', 'true']);
  await job.reached();
  running.kill('SIGTERM');
  job.release();
  expect((await running).exitCode).toBe(143);
  await untilGone(sandbox, 'quit-a');
});

test('a deploy that is killed at each step resumes on the same cluster, which no other job gets', async () => {
  const config = await seedStock(sandbox, 'solo', ['solo-a']);
  const args = ['deploy', 'mine', ...config];
  await killAt(atClaim('before'), args);
  expect(await claimIn(sandbox, 'solo-a')).toMatchObject({ holder: 'free' });
  await killAt(atClaim('after'), args);
  const stranger = await machine(sandbox).json(['deploy', 'theirs', ...config, '--dry-run']);
  expect(stranger.stderr).toContain('(1 taken)');
  await killAt(atLabels('before'), args);
  await killAt(['kubectl', '*patch*serving*', 'before'], args);
  expect(await machine(sandbox).json(args)).toMatchObject({ name: 'solo-a', alias: 'mine' });
  expect(await living(sandbox)).toEqual(['solo-a']);
});

test('the cluster of a killed run is deleted: by its background process, or else by a later fill', async () => {
  const config = await seedStock(sandbox, 'runs', ['runs-a']);
  await killAt(atLabels('before'), ['run', ...config, '--', 'true']);
  await untilGone(sandbox, 'runs-a');

  await seedStock(sandbox, 'runs', ['runs-b']);
  await killAt(atClaim('after'), ['run', ...config, '--', 'true']);
  const empty = ['stock', 'fill', '--size', '0', ...config];
  expect(await machine(sandbox).json(empty)).toMatchObject({ deleted: [] });
  await claimIn(sandbox, 'runs-b', 'PATCH', { since: new Date(Date.now() - 11 * 60_000).toISOString() });
  expect((await machine(sandbox).json(empty)).deleted).toMatchObject([{ name: 'runs-b' }]);
  expect(await living(sandbox)).toEqual([]);
});

test("a run that is killed as it loses a claim leaves the winner's cluster alone, and so do fill and drain", async () => {
  const config = await seedStock(sandbox, 'prize', ['prize-a']);
  const [loser, filler, drainer] = [0, 1, 2].map(() => machine(sandbox, atClaim('before')));
  const losing = loser.gketest(['run', ...config, '--', 'true']);
  const emptying = [
    filler.json(['stock', 'fill', '--size', '0', ...config]),
    drainer.json(['stock', 'drain', 'prize']),
  ];
  await Promise.all([loser, filler, drainer].map((each) => each.reached()));

  // The winner is told neither that it has won nor that its labels are written.
  const winner = machine(sandbox, atClaim('lose-reply'));
  await sandbox.fault({ kind: 'lost-reply', request: 'setLabels' });
  const winning = winner.json(['deploy', 'winner', ...config]);
  await eventually(async () => (await claimIn(sandbox, 'prize-a')).holder !== 'free');
  losing.kill('SIGKILL');
  for (const each of [filler, drainer]) each.release();
  expect(await Promise.all(emptying)).toMatchObject([{ deleted: [] }, { deleted: [] }]);
  expect(await winning).toMatchObject({ name: 'prize-a', fromStock: true });
  expect(await living(sandbox)).toEqual(['prize-a']);
});

test('a job that loses its claim to a drain, or finds a bad cluster, goes on to the next', async () => {
  const config = await seedStock(sandbox, 'next', ['next-a', 'next-b']);
  const job = machine(sandbox);
  const { steps } = await job.json(['deploy', 'job', ...config, '--dry-run']);
  const bad = /next-[ab]/.exec(steps[0].description)[0];
  const [node] = (await kube(sandbox, bad, 'GET', '/api/v1/nodes')).items;
  await kube(sandbox, bad, 'PATCH', `/api/v1/nodes/${node.metadata.name}`, { spec: { unschedulable: true } });
  const { name, stderr } = await job.json(['deploy', 'job', ...config]);
  expect(stderr).toContain(
    `${bad} from stock is unfit, and is deleted: pool default-pool has 0 of 1 nodes Ready`,
  );
  expect(await living(sandbox)).toEqual([name]);

  await seedStock(sandbox, 'next', ['next-c']);
  const late = machine(sandbox, atClaim('before'));
  const deploying = late.json(['deploy', 'late', ...config], 1);
  await late.reached();
  const drainer = machine(sandbox, ['gcloud', '*clusters?delete*', 'before']);
  const draining = drainer.json(['stock', 'drain', ...config]);
  await drainer.reached();
  await sandbox.fault({ kind: 'unknown-error', request: 'createCluster', message: 'It came to a create.' });
  late.release();
  expect((await deploying).error.message).toContain('It came to a create.');
  drainer.release();
  expect((await draining).deleted).toMatchObject([{ name: 'next-c' }]);
});

test('a cluster whose name cannot be written is deleted, and one is created', async () => {
  const config = await seedStock(sandbox, 'mute', ['mute-a']);
  await sandbox.fault({ kind: 'unknown-error', request: 'setLabels' });
  await sandbox.fault({ kind: 'unknown-error', request: 'createCluster', message: 'It came to a create.' });
  const { error, stderr } = await machine(sandbox).json(['deploy', 'named', ...config], 1);
  expect(stderr).toContain('mute-a from stock could not be handed over, and is deleted');
  expect(error.message).toContain('It came to a create.');
  expect(await living(sandbox)).toEqual([]);
});

test('drain spares a job whose tests deleted the claim, and names a cluster that it cannot reach', async () => {
  const config = await seedStock(sandbox, 'wiped', ['wiped-a']);
  const drainer = machine(sandbox, ['gcloud', '*clusters?list*', 'after']);
  const draining = drainer.json(['stock', 'drain', 'wiped']);
  await drainer.reached();
  await machine(sandbox).json(['deploy', 'wiper', ...config]);
  await claimIn(sandbox, 'wiped-a', 'DELETE');
  drainer.release();
  expect(await draining).toMatchObject({ deleted: [] });
  expect(await living(sandbox)).toEqual(['wiped-a']);

  const { 'gketest-job': job, ...labels } = (await liveCluster(sandbox, 'wiped-a')).resourceLabels;
  await sandbox.seedCluster('wiped-b', { labels });
  const { skipped, error } = await machine(sandbox).json(['stock', 'drain', 'wiped'], 15);
  expect(skipped).toMatchObject([{ name: 'wiped-b' }]);
  expect(error.message).toContain('wiped-b in us-east1-b is left to gc');
  expect(await living(sandbox)).toEqual(['wiped-a', 'wiped-b']);
});

test('a build under way is counted but not taken, and is deleted when its filler is killed', async () => {
  const config = await seedStock(sandbox, 'half', []);
  const filler = machine(sandbox, ['gcloud', '*clusters?describe*', 'before']);
  const filling = filler.gketest(['stock', 'fill', ...config]);
  await filler.reached();
  const [name] = await living(sandbox);
  const other = machine(sandbox);
  expect(await other.json(['stock', 'fill', ...config])).toMatchObject({ built: [], ready: 0, building: 1 });
  expect((await other.json(['deploy', ...config, '--dry-run'])).stderr).toContain('(1 being built)');
  filling.kill('SIGKILL');
  await untilGone(sandbox, name);
});

test('two fills that build the same shortfall leave the stock at its size', async () => {
  const config = await seedStock(sandbox, 'twice', []);
  const args = ['stock', 'fill', ...config];
  const fills = await race(['gcloud', '*clusters?create*', 'before'], [args, args]);
  expect(fills.map(({ built }) => built.length)).toEqual([1, 1]);
  const left = await living(sandbox);
  expect(left).toHaveLength(1);
  expect(await claimIn(sandbox, left[0])).toMatchObject({ holder: 'free' });
});
