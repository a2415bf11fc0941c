// How soon a job's command starts when its cluster comes from a stock.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { packageFile } from '../../src/package-files.js';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { startSandbox } from '../support/sandbox.js';
import { median, printTable, secondsOf, succeeded } from './measure.js';
import { openTofu } from './peers.js';
import { FULL, TRIAL } from './times.js';

const ROUNDS = TRIAL ? 1 : 3;
const JOBS = TRIAL ? 2 : 8;
const STOCKED = { location: 'us-east1-b', stock: { name: 'bench' } };
const LARGE = {
  ...STOCKED,
  preset: 'scylla',
  pools: { scylla: { nodes: 12 }, loader: { nodes: 45 } },
  addons: { minio: { chart: packageFile('config', 'charts', 'minio'), namespace: 'minio' } },
};

/** The environment of a new CI runner: an empty home, and a gcloud that takes the sandbox for GKE. */
function newRunner(sandbox) {
  const home = mkdtempSync(join(sandbox.folder, 'runner-'));
  const own = { HOME: home, GKETEST_HOME: join(home, 'state'), KUBECONFIG: join(home, 'kubeconfig') };
  return { ...sandbox.cloudEnv, ...own, GKETEST_SANDBOX: undefined };
}

async function fill(sandbox, ...args) {
  const { binFolder } = await ensureTools(['helm'], { env: sandbox.env, emit: () => {} });
  const env = newRunner(sandbox);
  env.PATH += `${delimiter}${binFolder}`;
  await succeeded(sandbox.gketest(['stock', 'fill', ...args], { env }));
}

/** One `run` on a new runner. Its command prints the time. */
async function job(sandbox, ...args) {
  const env = newRunner(sandbox);
  const file = join(env.HOME, 'result.json');
  const started = Date.now();
  const { stdout, stderr } = await succeeded(
    sandbox.gketest(['run', ...args, '--verbose', '--result', file, '--', 'date', '+%s%3N'], { env }),
  );
  return {
    seconds: (Number(stdout) - started) / 1000,
    gcloudCalls: stderr.split('Running date')[0].match(/\$ gcloud /g).length,
    cluster: JSON.parse(readFileSync(file, 'utf8')).cluster,
  };
}

async function warmJob(sandbox, ...args) {
  const done = await job(sandbox, ...args);
  if (!done.cluster.fromStock) throw new Error('The job did not get its cluster from the stock.');
  return done;
}

async function sandboxWith(config) {
  const sandbox = await startSandbox();
  writeFileSync(join(sandbox.folder, 'gketest.yaml'), JSON.stringify(config));
  return sandbox;
}

async function oneJob(config) {
  await using sandbox = await sandboxWith(config);
  const [describes, jobs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    await fill(sandbox);
    const [{ name, location }] = (await sandbox.state()).clusters;
    const describe = ['container', 'clusters', 'describe', name, `--location=${location}`, '--format=json'];
    for (const _ of [1, 2, 3]) describes.push(await secondsOf(() => succeeded(sandbox.gcloud(describe))));
    jobs.push(await warmJob(sandbox));
  }
  const [seconds, describe] = [jobs.map((each) => each.seconds), describes].map(median);
  const { pools } = jobs[0].cluster;
  const addons = config === LARGE ? ', two charts and a bootstrap' : '';
  const nodes = pools.reduce((total, { readyNodes }) => total + readyNodes, 0);
  return [
    `${nodes} nodes${addons}`,
    ...[seconds, describe, seconds / describe].map((figure) => figure.toFixed(2)),
    Math.max(...jobs.map(({ gcloudCalls }) => gcloudCalls)),
  ];
}

async function burst() {
  await using sandbox = await sandboxWith(STOCKED);
  await fill(sandbox, `--size=${JOBS}`);
  const jobs = await Promise.all(Array.from({ length: JOBS }, () => job(sandbox)));
  const seconds = jobs.map((each) => each.seconds);
  return [
    JOBS,
    jobs.filter(({ cluster }) => cluster.fromStock).length,
    new Set(jobs.map(({ cluster }) => cluster.name)).size,
    ...[median(seconds), Math.max(...seconds)].map((figure) => figure.toFixed(1)),
  ];
}

export async function stock() {
  printTable("A warm start: seconds from `gketest run` to its command's start", [
    ['Cluster', 'Warm start', 'One `clusters describe`', 'Ratio', 'gcloud calls'],
    await oneJob({ ...STOCKED, pools: { 'default-pool': { nodes: 2 } } }),
    await oneJob(LARGE),
  ]);
  printTable('As many jobs at once as the stock has clusters', [
    ['Jobs', 'Served from the stock', 'Different clusters', 'Median seconds', 'Slowest'],
    await burst(),
  ]);
}

export async function warm() {
  const config = ['-f', packageFile('test', 'bench', 'benchmark.yaml'), '--set', 'stock.name=bench'];
  // The teardown is not measured, so nobody need wait for it.
  const settings = { operationSeconds: { ...FULL, deleteCluster: 0.02 } };
  await using ours = await startSandbox();
  await using theirs = await startSandbox(settings);
  const tofu = await openTofu(theirs, []);
  try {
    await fill(ours, ...config);
    await ours.configure(settings);
    const { seconds } = await warmJob(ours, ...config);
    const [cold, applied] = await Promise.all([job(ours, ...config, '--no-stock'), secondsOf(tofu.deploy)]);
    const row = (name, taken) => [name, taken.toFixed(1), (taken / seconds).toFixed(1)];
    printTable('Warm and cold at full operation times', [
      ['', 'Seconds until a test can start', 'Ratio to the warm start'],
      row('`gketest run`, from a stock', seconds),
      row('`gketest run --no-stock`', cold.seconds),
      row('`tofu apply`', applied),
    ]);
  } finally {
    tofu.close();
  }
}
