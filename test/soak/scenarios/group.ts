// Several clusters from one config: all or nothing.
import type { Fault } from '../../../src/sandbox/faults/armed.js';
import { CONFIG, isUp, type Stage } from '../stage.js';
import { NAME } from '../strangers.js';
import { anyFault, anyKill, type Troubles } from '../troubles.js';
import { demandMesh } from './firewall.js';
import { end } from './life-cycle.js';

export async function group(stage: Stage): Promise<void> {
  const { dice } = stage;
  const clusters = {
    east: { location: 'us-east1-b' },
    west: { location: stage.has('one zone', 40) ? 'us-east1-b' : 'us-west1-a' },
    ...(stage.has('Autopilot member', 30) && { auto: { location: 'us-central1', autopilot: true } }),
  };
  const members = Object.keys(clusters).map((member) => `${NAME}-${member}`);
  const firewall = stage.has('mesh', 60) && { mesh: { allow: ['all'], from: ['clusters'] } };
  stage.configure({ waitFor: 'none', clusters, ...(firewall && { firewall }) });
  const isRun = stage.has('run', 40);
  const doom = dice.pick<Fault['kind']>(['org-policy', 'stockout', 'quota', 'operation-error']);
  const troubles = stage.oneOf<Troubles>({
    'a member fails': {
      faults: [{ kind: doom, request: 'createCluster', cluster: dice.pick(members), times: 'always' }],
    },
    'any fault': { faults: [anyFault(dice, ['createCluster'])] },
    killed: { kill: anyKill(dice, isRun ? 36 : 18) },
  });
  const isWhole = async (): Promise<boolean> => {
    const up = (await stage.ours()).clusters.filter(isUp);
    return up.length === members.length && members.every((member) => up.some(({ name }) => name === member));
  };
  const demandWhole = async (): Promise<void> => {
    stage.demand(await isWhole(), 'false success', 'the group lacks a member');
    if (firewall) await demandMesh(stage);
  };
  const { exitCode } = await stage.play({
    line: `${isRun ? 'run' : 'deploy'} ${CONFIG}`,
    removes: isRun ? 'always' : 'on failure',
    during: isRun ? async () => troubles.kill ?? demandWhole() : undefined,
    ...troubles,
  });
  await stage.settle();
  const names = (await stage.ours()).clusters.map(({ name }) => name);
  // A kill may come when the deploy has done all its work.
  const isComplete = !isRun && (exitCode === 0 || (troubles.kill && (await isWhole())));
  stage.demand(isComplete || names.length === 0, 'leak', `${names.join(' and ')} outlived the call`);
  if (isRun) return;
  if (exitCode !== 0) await stage.play({ line: `deploy ${CONFIG}` });
  await demandWhole();
  if (firewall && stage.has('a member goes', 50)) {
    await stage.play({ line: `destroy ${dice.pick(members)}` });
    await demandMesh(stage);
  }
  await end(stage, ['deleteCluster', 'listClusters']);
}
