// A colleague has a cluster of the same name elsewhere. The strangers' check sees to it that it is untouched.
import { ownLabels } from '../seeding.js';
import { CONFIG, isUp, type Stage } from '../stage.js';
import { ELSEWHERE, NAME, seedColleague } from '../strangers.js';
import { anyFault } from '../troubles.js';

export async function namesakes(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  await stage.strangers.add(() => seedColleague(sandbox, NAME, ELSEWHERE));
  const location = stage.has('one location', 25) ? ['us-east1-b'] : ['us-east1-b', 'us-east1-c'];
  stage.configure({ location, waitFor: 'none' });
  const seed = () =>
    sandbox.seedCluster(NAME, { location: dice.pick(location), labels: ownLabels('ours', 1) });
  const deploy = async (): Promise<void> => {
    await stage.play({ line: `deploy ${CONFIG}` });
    const { clusters } = await stage.ours();
    stage.demand(clusters.some(isUp), 'false success', 'deploy made no cluster of ours');
  };
  const change = dice.pick(['extend --ttl 1m', 'resize --pool default-pool --nodes 2', 'upgrade']);
  await stage.oneOf<() => Promise<unknown>>({
    'ours is absent': () => stage.play({ line: `${change} ${CONFIG}`, exits: [13] }),
    'ours exists': seed,
    'ours is deployed': deploy,
    'ours is run': () => stage.play({ line: `run ${CONFIG}`, removes: 'always', during: async () => {} }),
    'ours is named without a location': async () => {
      await seed();
      await stage.play({ line: `destroy ${NAME}`, exits: [2] });
    },
  })();

  // A teardown step may run twice, and the second time only the colleague's is left.
  const destroy = { line: `destroy ${CONFIG}`, removes: 'always' } as const;
  if ((await stage.ours()).clusters.length > 0)
    await stage.play({ ...destroy, faults: [anyFault(dice, ['listClusters', 'deleteCluster'])] });
  if ((await stage.ours()).clusters.length > 0) await stage.play(destroy);
  const { said } = await stage.play({ ...destroy, exits: [location.length > 1 ? 0 : 13] });
  stage.demand(said.includes(ELSEWHERE), 'failure', 'destroy did not mention the namesake');
}
