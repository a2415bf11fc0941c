// Faults that must not fail a job.
import type { Fault } from '../../../src/sandbox/faults/armed.js';
import { CONFIG, isUp, type Stage } from '../stage.js';

const [FIRST, SECOND] = ['us-east1-b', 'us-west1-a'];

interface Weather {
  fault: Fault;
  /** How many clusters GKE accepts before the job has one. */
  creates?: number;
  /** The first location cannot serve the config. */
  moves?: boolean;
  controlPlane?: boolean;
  config?: object;
}

export async function passing(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  const times = dice.pick([1, 1, 2]);
  const request = dice.pick(['createCluster', 'getOperation', 'getCluster'] as const);
  const unfit = (kind: Fault['kind']): Weather => ({
    fault: { kind, location: FIRST, times: 'always' },
    moves: true,
  });
  const refresh = 'There was a problem refreshing your current auth tokens: upstream connect error';
  const weather = stage.oneOf<Weather>({
    'token source away': {
      fault: { kind: 'token-source-away', request, times },
      controlPlane: dice.chance(30),
    },
    'token refresh fails': { fault: { kind: 'unknown-error', request: 'getOperation', message: refresh } },
    'unhealthy create': { fault: { kind: 'unhealthy', times }, creates: times + 1 },
    'subnet race': { fault: { kind: 'subnet-race', times }, creates: times + 1 },
    'location at its cap': unfit('cluster-cap'),
    'no such machine there': unfit('no-machine-type'),
    'capacity comes back': { fault: { kind: 'quota', times: 2 }, config: { waitForCapacity: '20m' } },
    'API outage': {
      fault: { kind: 'api-outage', seconds: 3 + dice.below(10), request: 'getCluster', skip: 1 },
      controlPlane: true,
    },
  });
  const { fault, creates = 1, moves, controlPlane = false } = weather;
  const location = moves || weather.config || dice.chance(50) ? [FIRST, SECOND] : [FIRST];
  await sandbox.configure({ controlPlanes: controlPlane });
  stage.configure({ location, ...weather.config, ...(!controlPlane && { waitFor: 'none' }) });
  const before = (await sandbox.operations()).length;
  const made = async (): Promise<number> =>
    (await sandbox.operations())
      .slice(before)
      .filter(({ operationType }) => operationType === 'CREATE_CLUSTER').length;
  const demandCluster = async (): Promise<void> => {
    const [cluster] = (await stage.ours()).clusters.filter(isUp);
    stage.demand(
      cluster && (!moves || cluster.location === SECOND),
      'false success',
      'the job has no cluster',
    );
    stage.demand((await made()) <= creates, 'harm', 'a healthy cluster was given up');
  };
  if (stage.has('run', 40)) {
    await stage.play({
      line: `run ${CONFIG}`,
      faults: [fault],
      exits: [0],
      removes: 'always',
      during: demandCluster,
    });
    return;
  }
  const { exitCode, left } = await stage.play({ line: `deploy ${CONFIG}`, faults: [fault], exits: [0] });
  if (exitCode !== 0) return;
  await demandCluster();
  stage.demand(left.clusters.length === 1, 'leak', 'deploy left a cluster that had failed');
  if (!controlPlane) return;
  await stage.arm([{ kind: 'login-expired', times: 'always' }]);
  // An API server remembers a good token for some seconds.
  let said = '';
  await stage.until('kubectl to be refused', async () => {
    const outcome = await stage.launch({ line: `kubectl ${CONFIG} -- get nodes`, exits: [0, 1] });
    said = outcome.said;
    return outcome.exitCode !== 0;
  });
  await stage.sandbox.clearFaults();
  stage.demand(
    said.includes('invalid_grant'),
    'failure',
    "kubectl did not give gcloud's reason for a lost login",
  );
}
