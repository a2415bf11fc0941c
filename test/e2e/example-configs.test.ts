import { resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { configArguments, gketestJson, liveCluster, writesDuring } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

let sandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ newProject: true });
});
afterAll(() => sandbox.stop());

const example = (name) => ['-f', resolve(`docs/examples/${name}.yaml`)];

test('the private cluster is built in a new project, is reached by its DNS name, and goes', async () => {
  const file = example('private-cluster');
  const { pools, stderr } = await gketestJson(sandbox, ['deploy', ...file]);
  expect(stderr).toContain('network default has none in us-east1');
  expect(pools).toMatchObject([{ readyNodes: 2 }]);
  expect(await liveCluster(sandbox, 'private')).toMatchObject({
    networkConfig: { defaultEnablePrivateNodes: true },
    workloadIdentityConfig: { workloadPool: 'sandbox.svc.id.goog' },
    controlPlaneEndpointsConfig: {
      ipEndpointsConfig: { authorizedNetworksConfig: { cidrBlocks: [{ cidrBlock: '203.0.113.0/24' }] } },
    },
  });
  expect((await gketestJson(sandbox, ['deploy', ...file, '--dry-run'])).steps).toEqual([]);
  await gketestJson(sandbox, ['destroy', ...file]);
  expect(await liveCluster(sandbox, 'private')).toBeUndefined();
});

test("only Cloud NAT in the cluster's network and region ends the warning about private nodes", async () => {
  const nats = [{ name: 'nat', sourceSubnetworkIpRangesToNat: 'ALL_SUBNETWORKS_ALL_IP_RANGES' }];
  const addRouter = (region, name, network) =>
    sandbox.api('POST', `/compute/v1/projects/sandbox/regions/${region}/routers`, { name, network, nats });
  const warns = async () =>
    (await gketestJson(sandbox, ['deploy', ...example('private-cluster'), '--dry-run'])).stderr.includes(
      'Cloud NAT',
    );
  await addRouter('us-west1', 'far', 'global/networks/default');
  await addRouter('us-east1', 'apart', 'global/networks/not-default');
  expect(await warns()).toBe(true);
  await addRouter('us-east1', 'near', 'global/networks/default');
  expect(await warns()).toBe(false);
});

describe('the Autopilot cluster', () => {
  const file = example('autopilot-operator');
  const name = 'operator-autopilot';

  test('is ready once its operator runs', async () => {
    expect(await gketestJson(sandbox, ['deploy', ...file])).toMatchObject({ autopilot: true });
    const read = ['get', 'deployment/operator', '-n', 'operator', '-o', 'jsonpath={.status.readyReplicas}'];
    expect((await sandbox.gketest(['kubectl', name, '--', ...read])).stdout).toBe('1');
    await gketestJson(sandbox, ['check', ...file]);
    expect(await gketestJson(sandbox, ['status', name])).toMatchObject({ autopilot: true });
  });

  test('gets no pool steps from a config that does not say what it is', async () => {
    const plain = configArguments(sandbox, { name, location: 'us-east1', workloadIdentity: true });
    expect((await gketestJson(sandbox, ['deploy', ...plain, '--prune', '--dry-run'])).steps).toEqual([]);
  });

  test('refuses what cannot apply, with the reason and before any change', async () => {
    const commands = [
      ['deploy', ...configArguments(sandbox, { name, location: 'us-east1', pools: { db: {} } })],
      ['resize', name, '--pool', 'default-pool', '--nodes', '2'],
      ['node', 'replace', name, 'some-node'],
      ['upgrade', name, '--pool', 'pool-1'],
    ];
    const writes = await writesDuring(sandbox, async () => {
      for (const command of commands) {
        expect((await gketestJson(sandbox, command, 2)).error.message).toContain('Autopilot cluster');
      }
    });
    expect(writes).toEqual([]);
  });

  test('upgrades its control plane alone, and goes', async () => {
    const { upgrade } = await gketestJson(sandbox, ['upgrade', name]);
    expect(upgrade.steps).toMatchObject([{ description: 'Upgrade the control plane to 1.34.2-gke.1300' }]);
    await gketestJson(sandbox, ['destroy', ...file]);
    expect(await liveCluster(sandbox, name)).toBeUndefined();
  });
});
