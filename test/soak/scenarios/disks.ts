// Nothing worth keeping is deleted, and nothing disposable or unverified goes unmentioned.
import type { Fault } from '../../../src/sandbox/faults/armed.js';
import { type Act, CONFIG, type Outcome, type Stage } from '../stage.js';
import { anyFault, anyKill, type Troubles } from '../troubles.js';
import { attachDisks, mountVolumes, seedOurs, type Truths } from './furnish.js';

interface Hardship extends Troubles {
  /** What gketest is kept from doing. */
  bars?: 'reading volumes' | 'listing disks' | 'marking' | 'anything';
}

const refusal = (request: Fault['request']): Fault[] => [{ kind: 'permission', request, times: 'always' }];

export async function disks(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  const controlPlanes = stage.has('control plane', 60);
  await sandbox.configure({
    controlPlanes,
    diskLabelSeconds: stage.has('labels have arrived', 50) ? 0 : 3600,
  });
  stage.configure({ location: 'us-east1-b', ...(!controlPlanes && { waitFor: 'none' }) });
  const command = stage.oneOf({
    destroy: `destroy ${CONFIG}`,
    'destroy --no-wait': `destroy ${CONFIG} --no-wait`,
    'destroy --keep-disks': `destroy ${CONFIG} --keep-disks`,
    gc: 'gc',
    'gc --disks': 'gc --disks',
    run: `run ${CONFIG}`,
  });
  const isRun = command.startsWith('run');
  const kill = anyKill(dice, 16);
  const { faults, bars, ...hardship } = stage.oneOf<Hardship>({
    'no trouble': {},
    ...(controlPlanes && {
      'API away': { faults: [{ kind: 'api-outage', seconds: 900 }], bars: 'reading volumes' },
    }),
    'marks refused': { faults: refusal('labelDisk'), bars: 'marking' },
    'disk list refused': { faults: refusal('readDisks'), bars: 'listing disks' },
    'disk delete refused': { faults: refusal('deleteDisk') },
    'any fault': {
      faults: [anyFault(dice, ['labelDisk', 'deleteDisk', 'readDisks', 'deleteCluster'])],
      bars: 'anything',
    },
    killed: { kill: isRun ? { ...kill, after: 'during' } : kill },
  });

  let truths: Truths = new Map();
  const furnish = async (): Promise<void> => {
    truths = await (controlPlanes ? mountVolumes : attachDisks)(stage);
    await stage.arm(faults);
  };
  if (!isRun) await seedOurs(stage, controlPlanes, command.startsWith('gc') ? -1 : 1).then(furnish);
  const keepsAll = command.includes('--keep-disks');
  const remover: Act = {
    // Progress lines name disks too, but a kill counts them.
    line: hardship.kill ? command : `${command} --quiet`,
    ...hardship,
    exits: faults ? [0, 1, 10, 11, 12, 14, 15] : [0],
    removes: 'always',
    during: isRun ? furnish : undefined,
  };
  let everSaid = '';
  const play = async (act: Act): Promise<Outcome> => {
    const outcome = await stage.play(act);
    everSaid += outcome.said + stage.backgroundLog();
    // --unverified gives up the disks whose policy could not be read or recorded.
    const isGivenUp = (truth: string): boolean =>
      act.line.includes('--unverified') && truth !== 'theirs' && (truth === 'unknown' || bars !== undefined);
    const names = (await stage.ours()).disks.map(({ name }) => name);
    for (const [name, { truth, what }] of truths) {
      const mayGo = (truth === 'scratch' && !keepsAll) || isGivenUp(truth);
      stage.demand(names.includes(name) || mayGo, 'harm', `${act.line} deleted ${name} (${what})`);
      if (!names.includes(name)) truths.delete(name);
    }
    return outcome;
  };
  const doubtful = async () =>
    (await stage.ours()).disks.flatMap((disk) => {
      const { truth, what } = truths.get(disk.name) ?? {};
      return truth === 'scratch' || truth === 'unknown' ? { ...disk, truth, what } : [];
    });

  const last = await play(remover);
  if (last.exitCode === 0 && !bars && !keepsAll && !command.includes('--no-wait')) {
    for (const { name, truth } of await doubtful())
      stage.demand(truth !== 'scratch', 'leak', `${command} exited 0, and disposable ${name} remains`);
  }
  if (bars === 'listing disks') {
    stage.demand(
      last.said.includes('compute.disks.list'),
      'leak',
      `${command} hid that it could not list disks`,
    );
    stage.demand(command !== 'gc --disks' || last.exitCode !== 0, 'false success', 'gc --disks saw no disks');
  }
  await stage.settle();
  if ((await stage.ours()).clusters.length > 0) await play({ line: isRun ? `destroy ${CONFIG}` : command });

  const collected = await play({ line: 'gc --disks --quiet', machine: 'scheduler' });
  for (const { name, truth, what, labels } of await doubtful()) {
    const isTraceable = Object.keys(labels).some((key) => key.startsWith('gketest-'));
    // With neither a list of disks nor a volume, a disk has no name that gketest could give.
    const isHidden = bars === 'listing disks' && !controlPlanes;
    stage.demand(
      everSaid.includes(name) || isHidden,
      'leak',
      `${name} (${what}) remains, and nothing said so`,
    );
    if (keepsAll) continue;
    stage.demand(
      !isTraceable || collected.said.includes(name),
      'leak',
      `gc --disks did not name ${name} (${what})`,
    );
    stage.demand(truth !== 'scratch' || bars, 'leak', `disposable ${name} outlived gc --disks`);
  }
  const { loadBalancers, network } = await sandbox.state();
  for (const { name } of [...loadBalancers, ...network.filter(({ kind }) => kind !== 'compute#firewall')])
    stage.demand(
      everSaid.includes(name) || bars === 'reading volumes',
      'leak',
      `${name} remains, and nothing said so`,
    );

  if (!stage.has('--unverified', 40)) return;
  await play({ line: 'gc --disks --unverified --quiet', machine: 'scheduler' });
  for (const { name } of keepsAll ? [] : await doubtful())
    stage.demand(!collected.said.includes(name), 'leak', `${name} outlived gc --disks --unverified`);
}
