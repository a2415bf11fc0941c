// How soon a cancelled `run` exits, in each of its phases.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { poll } from '../../src/process/wait.js';
import { claim, storageClass } from '../soak/workloads.js';
import { startSandbox } from '../support/sandbox.js';
import { printTable, secondsOf } from './measure.js';

const VOLUMES = ['one', 'two', 'three'];
/** No node fits it, so gketest goes on waiting for it. */
const STUCK = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'stuck' },
  spec: { containers: [{ name: 'stuck', image: 'stuck' }], nodeSelector: { no: 'such-node' } },
};

const received = (kind) => async (sandbox) => (await sandbox.requests()).some((each) => each.kind === kind);
const late = (request) => ({ kind: 'slow-reply', request, seconds: 600 });
const slow = (request) => ({ kind: 'slow-operation', request, seconds: 600 });

/** `fault` and `config` hold the run in a phase, and the signal is sent once it has `reached` it. */
const PHASES = {
  'Before the create': { fault: late('serverConfig'), reached: received('serverConfig') },
  'The create request is on its way': {
    fault: late('createCluster'),
    reached: received('createCluster'),
  },
  'GKE creates the cluster': { fault: slow('createCluster'), reached: received('listOperations') },
  'GKE creates a pool': {
    config: { pools: { 'default-pool': {}, db: {} } },
    fault: slow('createPool'),
    reached: received('createPool'),
  },
  'An add-on starts': {
    config: { addons: { stuck: { manifest: 'stuck.json' } } },
    reached: (_sandbox, log) => /start +Install add-on/.test(log),
  },
  'The command runs, with three volumes': {
    script: 'kubectl apply -f volumes.json && sleep 600',
    reached: async (sandbox) =>
      (await sandbox.state()).disks.filter(({ boot }) => !boot).length === VOLUMES.length,
  },
  'GKE deletes the cluster': { fault: slow('deleteCluster'), reached: received('deleteCluster') },
};

async function cancelIn({ config, fault, script = 'true', reached }) {
  await using sandbox = await startSandbox();
  const write = (file, value) => writeFileSync(join(sandbox.folder, file), JSON.stringify(value));
  const items = VOLUMES.flatMap((name) => [storageClass(name), claim(name)]);
  write('gketest.yaml', { name: 'bench', location: 'us-east1-b', version: '1.33', ...config });
  write('stuck.json', STUCK);
  write('volumes.json', { apiVersion: 'v1', kind: 'List', items });
  if (fault) await sandbox.fault(fault);

  const run = sandbox.gketest(['run', '--result', 'result.json', '--', 'sh', '-c', script]);
  let log = '';
  run.stderr.on('data', (text) => {
    log += text;
  });
  await poll({ what: 'the phase', timeoutMs: 300_000, intervalMs: 50, maxIntervalMs: 200 }, async () => {
    if (run.exitCode !== null) throw new Error(`The run ended before it was cancelled:\n${log}`);
    return (await reached(sandbox, log)) ? undefined : log;
  });
  run.kill('SIGTERM');
  const seconds = await secondsOf(() => run);
  const { exitCode, cleanup } = JSON.parse(readFileSync(join(sandbox.folder, 'result.json'), 'utf8'));
  return [seconds.toFixed(1), exitCode, `\`${cleanup}\``];
}

export async function cancel() {
  const rows = [['SIGTERM comes when', 'Seconds to exit', 'Exit code', '`cleanup` in `--result`']];
  for (const [name, phase] of Object.entries(PHASES)) rows.push([name, ...(await cancelIn(phase))]);
  printTable('Cancelling a `run`', rows);
}
