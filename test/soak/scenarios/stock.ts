// Jobs on machines of their own race for a stock. No two share a cluster, and none loses its own.
import { sleep } from '../../../src/process/wait.js';
import type { Fault } from '../../../src/sandbox/faults/armed.js';
import { kubeOf } from '../kube.js';
import { type Act, CONFIG, isUp, type Outcome, type Stage } from '../stage.js';
import { anyKill, anyTroubles } from '../troubles.js';

const ANY_END = [0, 1, 10, 11, 12, 13, 14, 15];

export async function stock(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  await sandbox.configure({ controlPlanes: true });
  const size = dice.pick([1, 1, 2]);
  stage.configure({ name: undefined, location: 'us-east1-b', stock: { name: 'warm', size } });
  const fill = `stock fill ${CONFIG}`;
  const troubles = stage.has('troubled fill', 30) ? anyTroubles(dice, ['createCluster'], 16) : {};
  const { exitCode } = await stage.playUntilDone({ line: fill, ...troubles });
  const ready = (await stage.ours()).clusters.filter(isUp).length;
  stage.demand(
    exitCode !== 0 || ready === size,
    'false success',
    `the stock has ${ready} of ${size} clusters`,
  );

  const rival = stage.oneOf({
    'beside drain': 'stock drain warm',
    'beside fill --size 0': `${fill} --size 0`,
    'beside fill': fill,
    'beside gc': 'gc --disks',
  });
  const kind = dice.pick<Fault['kind']>([
    'lost-reply',
    'dropped-reply',
    'stale-labels',
    'unknown-error',
    'busy',
  ]);
  const faults: Fault[] = dice.chance(50) ? [{ kind, request: 'setLabels' }] : [];
  const jobs = ['one', 'two'].map((name) => ({
    name,
    isRun: dice.chance(60),
    kill: name === 'two' && dice.chance(35) ? anyKill(dice, 10) : undefined,
  }));
  const rivalDelayMs = dice.below(4000);

  const served = new Map<string, string>();
  const waiting = new Set(['rival', ...jobs.map(({ name }) => name)]);
  /** Keeps the cluster until every job has one, and the rival has done its worst. */
  const work = async (job: string, name: string, mayBeCancelled = false): Promise<void> => {
    stage.demand(!served.has(name), 'harm', `jobs ${served.get(name)} and ${job} both got ${name}`);
    served.set(name, job);
    waiting.delete(job);
    if (mayBeCancelled) return;
    await stage.until('the other jobs', async () => waiting.size === 0);
    const isDoomed = (await sandbox.requests()).some(
      ({ kind, path }) => kind === 'deleteCluster' && path.endsWith(`/${name}`),
    );
    const answers =
      !isDoomed &&
      (await kubeOf(stage, name)
        .then((api) => api('GET', '/api/v1/nodes'))
        .catch(() => false));
    stage.demand(answers, 'harm', `${name} was deleted under job ${job}`);
  };
  const runJob = async ({ name, isRun, kill }: (typeof jobs)[number]): Promise<Outcome> => {
    const act: Act = {
      line: `${isRun ? 'run' : 'deploy'} ${name} ${CONFIG} ${isRun ? '--result' : '--json'}${isRun ? ` ${name}.json` : ''}`,
      machine: name,
      during: isRun ? (cluster) => work(name, cluster, kill !== undefined) : undefined,
    };
    let outcome = await stage.launch({ ...act, kill });
    if (!isRun && outcome.killed) {
      await stage.outlast(outcome);
      outcome = await stage.launch(act);
    }
    if (!isRun && outcome.exitCode === 0) await work(name, JSON.parse(outcome.stdout).name);
    waiting.delete(name);
    if (!isRun) await stage.launch({ line: `destroy ${name}`, machine: `${name}-teardown` });
    const own = [...served].find(([, job]) => job === name)?.[0];
    const remains = (await stage.ours()).clusters.some((cluster) => cluster.name === own);
    stage.demand(outcome.killed || !remains, 'leak', `${own} outlived job ${name}`);
    return outcome;
  };
  await stage.arm(faults);
  const [, ...outcomes] = await Promise.all([
    sleep(rivalDelayMs)
      .then(() =>
        stage.launch({ line: rival, machine: 'scheduler', exits: faults.length > 0 ? ANY_END : [0] }),
      )
      .finally(() => waiting.delete('rival')),
    ...jobs.map(runJob),
  ]);
  await sandbox.clearFaults();

  // A job that is killed as it claims leaves a cluster that only time sets free.
  const wasKilled = outcomes.some(({ killed }) => killed);
  await stage.launch({ line: 'stock drain warm', exits: wasKilled ? [0, 15] : [0] });
  for (const { name } of wasKilled ? [] : (await stage.ours()).clusters)
    stage.demand(false, 'leak', `${name} outlived its job and the drain`);
}
