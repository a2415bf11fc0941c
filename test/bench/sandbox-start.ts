import { join } from 'node:path';
import { createKubernetesHost } from '../../src/sandbox/kubernetes/host.js';
import { ensureTools, SANDBOX_TOOLS } from '../../src/sandbox/tools/ensure.js';
import { startSandbox } from '../support/sandbox.js';
import { medians, printTable, secondsOf, succeeded } from './measure.js';
import { TRIAL } from './times.js';

export async function sandboxStart() {
  await using sandbox = await startSandbox();
  const { paths } = await ensureTools(SANDBOX_TOOLS, { env: sandbox.env, emit: () => {} });
  const { gcloud } = await medians(3, { gcloud: () => sandbox.gcloud(['container', 'clusters', 'list']) });
  const rows = [
    ['Run', 'Until kubectl lists the nodes', 'A bare control plane', 'One gcloud call', 'Target'],
  ];
  for (const run of TRIAL ? [1] : [1, 2, 3]) {
    const host = createKubernetesHost({
      folder: join(sandbox.folder, `bare-${run}`),
      programs: paths,
      authenticate: () => undefined,
    });
    const bare = await secondsOf(() =>
      host.start({ id: 'bare', version: '1.33.5-gke.1200', cloud: {} }),
    ).finally(() => host.stop());
    // A home of its own has no sandbox running, and gets one with the default settings.
    const gketest = (...args) =>
      succeeded(sandbox.gketest(args, { env: { GKETEST_HOME: join(sandbox.folder, `cold-${run}`) } }));
    const cold = await secondsOf(async () => {
      await gketest('deploy', 'cold');
      await gketest('kubectl', 'cold', '--', 'get', 'nodes');
    }).finally(() => gketest('sandbox', 'stop'));
    rows.push([run, ...[cold, bare, gcloud, 3 * bare + gcloud].map((seconds) => seconds.toFixed(1))]);
  }
  printTable('Starting a sandbox cluster: seconds', rows);
}
