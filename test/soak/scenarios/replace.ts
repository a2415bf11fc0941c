// A --replace that is stopped between its delete and its create resumes to the pool that an unbroken one gives.
import { CONFIG, type Stage } from '../stage.js';
import { pathOf } from '../strangers.js';
import { anyKill, type Troubles } from '../troubles.js';
import { seedOurs } from './furnish.js';

export async function replace(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  const nodes = 2 + dice.below(3);
  const config = {
    machineType: 'n2-standard-8',
    taints: [{ key: 'role', value: 'db', effect: 'NO_SCHEDULE' }],
  };
  const path = pathOf(await seedOurs(stage, false, 12));
  await sandbox.operate('POST', `${path}/nodePools`, {
    nodePool: { name: 'db', initialNodeCount: nodes, config },
  });
  stage.configure({ location: 'us-east1-b', waitFor: 'none', pools: { db: { spot: true } } });
  const troubles = stage.oneOf<Troubles>({
    'killed at the delete': { kill: { ...anyKill(dice, 1), after: /node-pools delete/ } },
    'create is refused': { faults: [{ kind: 'permission', request: 'createPool', times: 'always' }] },
    'create fails': { faults: [{ kind: 'stockout', request: 'createPool' }] },
  });
  await stage.playUntilDone({ line: `deploy ${CONFIG} --replace`, ...troubles });
  const { machineType, taints, spot } = (await sandbox.api('GET', `${path}/nodePools/db`)).config;
  const size = (await sandbox.state()).machines.filter(({ pool }) => pool === 'db').length;
  stage.demand(spot, 'false success', 'the pool was not replaced');
  stage.demand(
    size === nodes && machineType === config.machineType && taints?.length === 1,
    'harm',
    `${nodes} tainted ${config.machineType} nodes became ${size} ${taints ? '' : 'un'}tainted ${machineType}`,
  );
}
