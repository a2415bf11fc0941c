import { startSandbox } from '../support/sandbox.js';
import { printTable, secondsOf, succeeded } from './measure.js';
import { TENTH } from './times.js';

const THREE = { east: {}, west: { location: 'us-west1-a' }, central: { location: 'us-central1-a' } };

async function secondsFor(config) {
  await using sandbox = await startSandbox({ operationSeconds: TENTH });
  const pools = { 'default-pool': { nodes: 2 }, db: { nodes: 3 } };
  const input = JSON.stringify({ name: 'bench', location: 'us-east1-b', pools, ...config });
  const timed = (command) => secondsOf(() => succeeded(sandbox.gketest([command, '-f', '-'], { input })));
  return { deploy: await timed('deploy'), destroy: await timed('destroy') };
}

export async function group() {
  const one = await secondsFor({});
  const three = await secondsFor({ clusters: THREE });
  printTable('A group beside one cluster: seconds', [
    ['', 'One cluster', 'Three clusters', 'Ratio'],
    ...Object.keys(one).map((command) => [
      command,
      one[command].toFixed(1),
      three[command].toFixed(1),
      (three[command] / one[command]).toFixed(2),
    ]),
  ]);
}
