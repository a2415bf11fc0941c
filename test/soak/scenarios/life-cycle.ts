// One cluster from deploy or run to its end, under any fault and any kill.
import type { RequestKind } from '../../../src/sandbox/faults/requests.js';
import { type Act, CONFIG, isUp, type Stage } from '../stage.js';
import { ELSEWHERE, NAME, seedColleague } from '../strangers.js';
import { anyTroubles } from '../troubles.js';

const [FROM, TO] = ['1.33', '1.34'];
const DELETING: RequestKind[] = ['deleteCluster', 'deleteCluster', 'readDisks', 'listClusters'];

interface Shape {
  config: object;
  /** Nodes in each zone, by pool. */
  pools: Record<string, number>;
}

export async function lifeCycle(stage: Stage): Promise<void> {
  const location = stage.dice.pick([['us-east1-b'], ['us-east1-b', 'us-central1-a'], ['us-east1']]);
  if (location.length > 1 && stage.has('namesake', 60))
    await stage.strangers.add(() => seedColleague(stage.sandbox, NAME, ELSEWHERE));
  const second = stage.has('second pool', 25);
  await live(stage, {
    config: { location, ...(second && { pools: { second: { nodes: 1 } } }) },
    pools: { 'default-pool': 1, ...(second && { second: 1 }) },
  });
}

export function autopilot(stage: Stage): Promise<void> {
  const location = stage.dice.pick([['us-east1'], ['us-east1', 'us-central1']]);
  return live(stage, { config: { location, autopilot: true }, pools: {} });
}

async function live(stage: Stage, shape: Shape): Promise<void> {
  const { dice, sandbox } = stage;
  const { config, pools } = shape;
  const controlPlanes = stage.has('control plane', 12);
  await sandbox.configure({ controlPlanes });
  stage.configure({ ...config, version: FROM, ...(!controlPlanes && { waitFor: 'none' }) });
  const creating: RequestKind[] = pools.second ? ['createCluster', 'createPool'] : ['createCluster'];
  if (stage.has('run', 30)) {
    const troubles = anyTroubles(dice, [...creating, 'deleteCluster'], 24);
    let hasRun = false;
    const during = async (): Promise<void> => {
      hasRun = true;
      if (!troubles.kill) await demandShape(stage, 'run', shape, FROM);
    };
    const { exitCode } = await stage.play({ line: `run ${CONFIG}`, removes: 'always', during, ...troubles });
    stage.demand(exitCode !== 0 || hasRun, 'false success', 'run exited 0 without running its command');
    // The faults ended with the command, so nothing was in the way of its background process.
    return stage.demand((await stage.ours()).clusters.length === 0, 'leak', 'run left its cluster to gc');
  }
  const change = async (act: Act, wanted: Shape, version: string): Promise<void> => {
    await stage.playUntilDone(act);
    await demandShape(stage, act.line, wanted, version);
  };
  const deploy = { line: `deploy ${CONFIG}`, removes: 'on failure' } as const;
  await change({ ...deploy, ...anyTroubles(dice, creating, 10) }, shape, FROM);
  if ('default-pool' in pools && stage.has('resize', 20)) {
    const line = `resize ${CONFIG} --pool default-pool --nodes 2`;
    const larger = { config, pools: { ...pools, 'default-pool': 2 } };
    await change({ line, ...anyTroubles(dice, ['resize'], 8) }, larger, FROM);
  } else if (stage.has('upgrade', 20)) {
    const troubles = anyTroubles(dice, ['upgradeControlPlane', 'upgradePool'], 10);
    await change({ line: `upgrade ${CONFIG} --to ${TO}`, ...troubles }, shape, TO);
  }
  await end(stage, DELETING);
}

/** Removes what was deployed, in one of the ways that there are. */
export async function end(stage: Stage, requests: RequestKind[]): Promise<void> {
  const line = stage.oneOf({
    destroy: `destroy ${CONFIG}`,
    'destroy by name': `destroy ${NAME}`,
    'destroy --no-wait': `destroy ${CONFIG} --no-wait`,
    gc: 'gc',
  });
  if (line === 'gc') await stage.age();
  // By its name alone, the colleague's cluster is as good a match as ours.
  const hasNamesake = stage.drawn.some(({ name }) => name === 'namesake');
  const bounded = hasNamesake && line === `destroy ${NAME}` ? `destroy ${CONFIG}` : line;
  await stage.playUntilDone({ line: bounded, removes: 'always', ...anyTroubles(stage.dice, requests, 8) });
}

async function demandShape(
  stage: Stage,
  line: string,
  { config, pools }: Shape,
  version: string,
): Promise<void> {
  const demand = (holds: unknown, otherwise: string): void =>
    stage.demand(holds, 'false success', `after ${line}, ${otherwise}`);
  const { clusters } = await stage.ours();
  // While a run's command works, an abandoned attempt may still be on its way out.
  const [cluster, ...more] = line === 'run' ? clusters.filter(isUp) : clusters;
  demand(isUp(cluster) && more.length === 0, 'there is not exactly one running cluster');
  demand(Boolean(cluster?.autopilot?.enabled) === 'autopilot' in config, 'the cluster is in the wrong mode');
  demand(cluster?.currentMasterVersion?.startsWith(version), `the control plane is not at ${version}`);
  const machines = (await stage.sandbox.state()).machines.filter(
    (each) => each.cluster === NAME && each.project === 'sandbox' && each.location === cluster?.location,
  );
  for (const [pool, perZone] of Object.entries(pools)) {
    const nodes = machines.filter((each) => each.pool === pool && each.version.startsWith(version));
    const wanted = perZone * (cluster?.locations?.length ?? 1);
    demand(nodes.length === wanted, `${pool} has ${nodes.length} of ${wanted} nodes at ${version}`);
  }
}
