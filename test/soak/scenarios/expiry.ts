// No cluster expires sooner than its user meant, and one that was extended is whole.
import { sleep } from '../../../src/process/wait.js';
import type { Fault } from '../../../src/sandbox/faults/armed.js';
import { kubeOf } from '../kube.js';
import { ownLabels } from '../seeding.js';
import { CONFIG, hoursLeft, isUp, type Stage } from '../stage.js';
import { NAME } from '../strangers.js';
import { loadBalancer } from '../workloads.js';
import { seedOurs } from './furnish.js';

const STALE: Fault[] = [
  { kind: 'stale-labels' },
  {
    kind: 'unknown-error',
    request: 'setLabels',
    message: 'Labels could not be set due to fingerprint mismatch',
  },
];

export async function expiry(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  stage.configure({ location: 'us-east1-b', waitFor: 'none' });
  const hours = 13 + dice.below(10);
  const demandHours = async (line: string, wanted = hours): Promise<void> => {
    const left = hoursLeft((await stage.ours()).clusters[0]);
    stage.demand(
      left > wanted - 0.2,
      'harm',
      `after ${line}, the cluster expires in ${left.toFixed(1)} hours`,
    );
  };
  const renew = (verb: string) => async (): Promise<void> => {
    await sandbox.seedCluster(NAME, { labels: ownLabels('ours', 12, { team: 'db' }) });
    const line = `${verb} ${CONFIG} --ttl ${hours}h`;
    const fault = dice.pick(STALE);
    const { left } = await stage.play({ line, faults: [fault], exits: [0] });
    await demandHours(line);
    for (const key of fault.kind === 'stale-labels' ? ['team', 'rival-writes'] : ['team'])
      stage.demand(left.clusters[0]?.resourceLabels?.[key], 'harm', `after ${line}, label ${key} is missing`);
  };
  await stage.oneOf({
    'run --timeout': async () => {
      const line = `run ${CONFIG} --timeout ${hours}h`;
      await stage.play({ line, removes: 'always', during: () => demandHours(line) });
    },
    'deploy --ttl': renew('deploy'),
    extend: renew('extend'),
    'clock behind': async () => {
      await sandbox.configure({ clockOffsetSeconds: 5 * 3600 });
      await stage.play({ line: `deploy ${CONFIG} --ttl ${hours}h` });
      await demandHours('a deploy on a slow clock', hours + 5);
    },
    'extend beside gc': () => raceCollection(stage),
  })();
}

async function raceCollection(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  const controlPlane = stage.has('control plane', 50);
  await seedOurs(stage, controlPlane, -1);
  const balancers = async (): Promise<number> => (await sandbox.state()).loadBalancers.length;
  if (controlPlane) {
    const api = await kubeOf(stage, NAME);
    await api('POST', '/api/v1/namespaces/default/services', loadBalancer('web'));
    await stage.until('the load balancer', balancers);
  }
  const headStartMs = dice.below(controlPlane ? 12_000 : 1500);
  const [, { exitCode }] = await Promise.all([
    stage.launch({ line: 'gc', machine: 'scheduler' }),
    sleep(headStartMs).then(() => stage.launch({ line: `extend ${CONFIG} --ttl 5h`, exits: [0, 1, 13] })),
  ]);
  await stage.settle();
  const [cluster] = (await stage.ours()).clusters;
  const isWhole = isUp(cluster) && hoursLeft(cluster) > 4 && (!controlPlane || (await balancers()) > 0);
  stage.demand(exitCode !== 0 || isWhole, 'harm', 'extend exited 0, and gc took the cluster or its Service');
}
