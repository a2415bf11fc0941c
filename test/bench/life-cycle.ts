import { packageFile } from '../../src/package-files.js';
import { startSandbox } from '../support/sandbox.js';
import { printTable, profile, readsPerMinute, secondsOf, sum, waitingLoad } from './measure.js';
import { openTofu, script } from './peers.js';
import { FULL, TENTH } from './times.js';

const PHASES = ['deploy', 'resize', 'upgrade', 'destroy'];

/** The critical path with pools side by side. The largest pool has four nodes. */
const floorOf = (seconds) => [
  seconds.createCluster + seconds.createPool,
  seconds.resize,
  seconds.upgradeControlPlane + 4 * seconds.upgradeNode,
  seconds.deleteCluster,
];

/** The same path through the times that operations really took. */
function observedFloor(operations) {
  const longest = (type) =>
    Math.max(
      ...operations
        .filter(({ operationType }) => operationType === type)
        .map(({ startedAt, endedAt }) => (endedAt - startedAt) / 1000),
    );
  const types = [
    ['CREATE_CLUSTER', 'CREATE_NODE_POOL'],
    ['SET_NODE_POOL_SIZE'],
    ['UPGRADE_MASTER', 'UPGRADE_NODES'],
    ['DELETE_CLUSTER'],
  ];
  return types.map((phase) => sum(phase.map(longest)));
}

async function gketest(sandbox, profiles) {
  const phase =
    (...args) =>
    async () => {
      const profiled = await profile(
        sandbox.gketest([...args, '-f', packageFile('test', 'bench', 'benchmark.yaml')]),
      );
      profiles.push(profiled);
    };
  return {
    deploy: phase('deploy'),
    resize: phase('resize', '--pool', 'loader', '--nodes', '3'),
    upgrade: phase('upgrade'),
    destroy: phase('destroy'),
  };
}

async function measure(name, prepare, settings) {
  await using sandbox = await startSandbox(settings);
  const profiles = [];
  const driver = await prepare(sandbox, profiles);
  const seconds = [];
  try {
    for (const phase of PHASES) seconds.push(await secondsOf(driver[phase]));
  } finally {
    driver.close?.();
  }
  const operations = await sandbox.operations();
  const floor = settings.variation ? observedFloor(operations) : floorOf(settings.operationSeconds);
  const total = sum(seconds);
  const percent = (share) => `${Math.round(share * 100)}%`;
  return [
    name,
    ...seconds.map((taken, index) => `${taken.toFixed(1)} (${(taken / floor[index]).toFixed(2)})`),
    total.toFixed(1),
    sum(floor).toFixed(1),
    (total - sum(floor)).toFixed(1),
    (total / sum(floor)).toFixed(3),
    percent(waitingLoad(profiles, operations)),
    percent(sum(profiles.map(({ cpu }) => cpu)) / total),
    Math.round(await readsPerMinute(sandbox, total)),
  ];
}

async function table(title, runs) {
  const rows = [
    [
      '',
      ...PHASES,
      'Total',
      'Floor',
      'Over the floor',
      'Ratio',
      'CPU while waiting',
      'CPU overall',
      'Reads a minute',
    ],
  ];
  for (const run of runs) rows.push(await measure(...run));
  printTable(`${title}: seconds (and ratio to the floor)`, rows);
}

const usual = { operationSeconds: TENTH };

export const alone = () => table('The life cycle', [['gketest', gketest, usual]]);

export const peers = () =>
  table('The life cycle', [
    ['gketest', gketest, usual],
    ['OpenTofu', openTofu, usual],
    ['gcloud script', script, usual],
  ]);

export const varied = () =>
  table('Durations varied by ±30%', [
    ['seed 1', gketest, { ...usual, variation: 0.3, seed: 1 }],
    ['seed 2, nodes Ready 1 s late', gketest, { ...usual, variation: 0.3, seed: 2, nodeReadySeconds: 1 }],
  ]);

export const full = () => table('Full operation times', [['gketest', gketest, { operationSeconds: FULL }]]);
