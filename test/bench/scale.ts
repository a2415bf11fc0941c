import { startSandbox } from '../support/sandbox.js';
import { printTable, profile, readsPerMinute, waitingLoad } from './measure.js';
import { TENTH } from './times.js';

async function deployOf(poolCount, nodeCount) {
  await using sandbox = await startSandbox({ operationSeconds: TENTH });
  const sizeOf = (index) => Math.floor((nodeCount + index) / poolCount);
  const names = Array.from({ length: poolCount }, (_, index) =>
    index === 0 ? 'default-pool' : `pool-${index}`,
  );
  const pools = Object.fromEntries(names.map((name, index) => [name, { nodes: sizeOf(index) }]));
  const input = JSON.stringify({ name: 'scale', location: 'us-east1-b', pools });
  const profiled = await profile(sandbox.gketest(['deploy', '-f', '-', '--json'], { input }));
  const { timings, pools: deployed } = JSON.parse(profiled.result.stdout);
  return [
    `${deployed.length} pools, ${deployed.reduce((total, { readyNodes }) => total + readyNodes, 0)} nodes`,
    timings.totalSeconds,
    timings.gketestSeconds,
    profiled.ownCpu.toFixed(1),
    profiled.cpu.toFixed(1),
    Math.round(profiled.ownMb),
    Math.round(profiled.mb),
    `${Math.round(waitingLoad([profiled], await sandbox.operations()) * 100)}%`,
    Math.round(await readsPerMinute(sandbox, timings.totalSeconds)),
  ];
}

export async function scale() {
  printTable('A deploy at two sizes', [
    [
      '',
      'Seconds',
      "Of those, gketest's",
      'CPU seconds, own',
      'CPU seconds, with tools',
      'MB, own',
      'MB, with tools',
      'CPU while waiting',
      'Reads a minute',
    ],
    await deployOf(3, 50),
    await deployOf(30, 500),
  ]);
}
