// What `gc --disks` costs in a project that is full of other people's clusters and disks.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GKE_LABEL, idLabelOf } from '../../src/model/disk-marks.js';
import { BY_DRIVER, ownLabels, seedDisk } from '../soak/seeding.js';
import { startSandbox } from '../support/sandbox.js';
import { median, printTable, succeeded } from './measure.js';
import { TRIAL } from './times.js';

const SIZES = TRIAL ? [20, 200] : [200, 2000];
const ROUNDS = TRIAL ? 1 : 3;
/** Loaded into gketest, whose own CPU time is too short for sampling. */
const REPORT_CPU = `process.on('exit', () => {
  const { user, system } = process.cpuUsage();
  require('node:fs').writeFileSync('cpu', String((user + system) / 1e6));
});`;

/** Every other cluster is a colleague's gketest cluster that has not expired. Each has one volume's disk. */
async function seed(sandbox, count) {
  for (let index = 0; index < count; index++) {
    const resourceLabels = index % 2 ? ownLabels(`run-${index}`, 24) : {};
    const ipAllocationPolicy = { useIpAliases: true, clusterIpv4CidrBlock: '/21' };
    const cluster = { name: `other-${index}`, initialNodeCount: 1, resourceLabels, ipAllocationPolicy };
    await sandbox.api('POST', '/v1/projects/sandbox/locations/us-east1-b/clusters', { cluster });
  }
  for (const cluster of (await sandbox.state()).clusters) {
    const labels = { ...cluster.resourceLabels, [GKE_LABEL.madeFor]: idLabelOf(cluster) };
    await seedDisk(sandbox, `pvc-${cluster.name}`, { description: BY_DRIVER, labels });
  }
}

async function costOf(count) {
  await using sandbox = await startSandbox({ controlPlanes: false });
  await seed(sandbox, count);
  const hook = join(sandbox.folder, 'report-cpu.cjs');
  writeFileSync(hook, REPORT_CPU);
  const runs = [];
  for (let round = 0; round < ROUNDS; round++) {
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(hook)}` };
    const { durationMs } = await succeeded(sandbox.gketest(['gc', '--disks'], { env }));
    runs.push({ seconds: durationMs / 1000, cpu: Number(readFileSync(join(sandbox.folder, 'cpu'), 'utf8')) });
  }
  return {
    count,
    seconds: median(runs.map(({ seconds }) => seconds)),
    cpu: median(runs.map(({ cpu }) => cpu)),
  };
}

export async function gc() {
  const costs = [await costOf(SIZES[0]), await costOf(SIZES[1])];
  printTable("`gc --disks` among other people's clusters", [
    ['Clusters, each with a disk', 'Seconds', "CPU seconds, gketest's own", 'CPU ratio to the first row'],
    ...costs.map(({ count, seconds, cpu }) => [
      count,
      seconds.toFixed(1),
      cpu.toFixed(2),
      (cpu / costs[0].cpu).toFixed(1),
    ]),
  ]);
}
