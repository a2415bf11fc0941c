import { resolve } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { configArguments, gketestJson, liveCluster, writesDuring } from '../support/outcomes.js';
import { rehearsed } from '../support/rehearsed.js';
import { startSandbox } from '../support/sandbox.js';

const RULES = '/compute/v1/projects/sandbox/global/firewalls';
const BASE = { location: 'us-east1-b', waitFor: 'none' };
const WEB = { allow: ['tcp:443'], from: ['203.0.113.0/24'] };
let sandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

const deploy = (config, flags = [], exitCode = 0) =>
  gketestJson(sandbox, ['deploy', ...configArguments(sandbox, { ...BASE, ...config }), ...flags], exitCode);

async function rulesOf(cluster) {
  const { network } = await sandbox.state();
  return network.filter(({ description }) => description?.includes(`"cluster":"${cluster}"`));
}

async function tagsOf(cluster) {
  const { nodePools } = await liveCluster(sandbox, cluster);
  return Object.fromEntries(nodePools.map(({ name, config }) => [name, config.tags]));
}

describe('the game servers example', () => {
  const name = 'game-servers';
  const file = ['-f', resolve('docs/examples/game-servers.yaml'), '--set', 'waitFor=none'];
  let rule;

  test('opens its ports on every pool, and a second deploy has nothing to do', async () => {
    await gketestJson(sandbox, ['deploy', ...file]);
    [rule] = await rulesOf(name);
    const [tag] = rule.targetTags;
    expect(rule).toMatchObject({
      name: `${tag}-game`,
      allowed: ['udp', 'tcp'].map((IPProtocol) => ({ IPProtocol, ports: ['7000-8000'] })),
      sourceRanges: ['203.0.113.0/24'],
    });
    expect(JSON.parse(rule.description).id).toBe((await liveCluster(sandbox, name)).id);
    expect(await tagsOf(name)).toEqual({ 'default-pool': [tag], games: ['game-server', tag] });
    expect((await gketestJson(sandbox, ['deploy', ...file, '--dry-run'])).steps).toEqual([]);
  });

  test('keeps its rule and its tag under a config with no firewall, which reads no rules', async () => {
    const before = (await sandbox.requests()).length;
    await deploy({ name, pools: { games: { tags: ['other'] }, late: {} } });
    expect((await sandbox.requests()).slice(before).filter(({ path }) => /firewalls/.test(path))).toEqual([]);
    const [tag] = rule.targetTags;
    expect(await tagsOf(name)).toEqual({ 'default-pool': [tag], games: ['other', tag], late: [tag] });
    expect(await rulesOf(name)).toEqual([rule]);
  });

  test('refuses a rule whose name is taken by one without the proof', async () => {
    const allowed = [{ IPProtocol: 'icmp' }];
    const copy = { name: `${rule.targetTags}-web`, description: rule.description, allowed };
    await sandbox.api('POST', RULES, { ...copy, targetTags: rule.targetTags });
    const writes = await writesDuring(sandbox, () => deploy({ name, firewall: { web: WEB } }, [], 14));
    expect(writes).toEqual([]);
  });

  test('follows the config, as its dry run says', async () => {
    const config = { name, firewall: { game: { allow: ['all'], from: ['clusters'] } } };
    const { clusterIpv4Cidr } = await liveCluster(sandbox, name);
    const { received } = await rehearsed(sandbox, [
      'deploy',
      ...configArguments(sandbox, { ...BASE, ...config }),
    ]);
    expect(received).toEqual(['updateFirewall']);
    expect((await rulesOf(name))[0]).toMatchObject({
      allowed: [{ IPProtocol: 'all' }],
      sourceRanges: [clusterIpv4Cidr],
      sourceTags: rule.targetTags,
    });
  });

  test('loses its rule to destroy --no-wait, which leaves the copy', async () => {
    await rehearsed(sandbox, ['destroy', name, '--no-wait']);
    expect(await rulesOf(name)).toMatchObject([{ name: `${rule.targetTags}-web` }]);
  });
});

describe('a cluster that had no rules', () => {
  const name = 'older';
  let path;

  test('gets its tag on pools that the config does not list, and on those that GKE will add', async () => {
    const cluster = {
      nodeConfig: { tags: ['by-hand'] },
      autoscaling: {
        enableNodeAutoprovisioning: true,
        resourceLimits: ['cpu', 'memory'].map((resourceType) => ({ resourceType, maximum: '64' })),
      },
    };
    const labels = { 'gketest-format': '1', 'gketest-expires': 'never', 'gketest-run': 'r' };
    path = await sandbox.seedCluster(name, { labels, cluster });
    await sandbox.fault({ kind: 'lost-reply', request: 'createFirewall' });
    await deploy({ name, firewall: { web: WEB, ssh: { ...WEB, allow: ['tcp:22'] } } });
    const [{ targetTags }, ...others] = await rulesOf(name);
    expect(others).toHaveLength(1);
    expect(await tagsOf(name)).toEqual({ 'default-pool': ['by-hand', ...targetTags] });
    expect((await liveCluster(sandbox, name)).nodePoolAutoConfig.networkTags.tags).toEqual(targetTags);
  });

  test('loses a rule that the config drops', async () => {
    await deploy({ name, firewall: { web: WEB, ssh: false } });
    expect(await rulesOf(name)).toMatchObject([{ name: expect.stringMatching(/-web$/) }]);
  });

  test('leaves its rule to gc if something else deletes it', async () => {
    await sandbox.operate('DELETE', path);
    await gketestJson(sandbox, ['gc']);
    expect(await rulesOf(name)).toEqual([]);
    expect(await rulesOf('game-servers')).toHaveLength(1);
  });
});

test('a rule is made while GKE creates the cluster, and goes with a cancelled run', async () => {
  await sandbox.fault({ kind: 'slow-operation', request: 'createCluster', seconds: 12 });
  const file = configArguments(sandbox, { ...BASE, name: 'cancelled', firewall: { web: WEB } });
  const running = sandbox.gketest(['run', 'cancelled', ...file, '--', 'sleep', '600']);
  await eventually(async () => (await rulesOf('cancelled')).length === 1);
  running.kill('SIGTERM');
  await running;
  await eventually(async () => !(await liveCluster(sandbox, 'cancelled')));
  await eventually(async () => (await rulesOf('cancelled')).length === 0);
});

test('a rule that is refused fails the deploy, which takes back the cluster and its other rule', async () => {
  await sandbox.fault({ kind: 'permission', request: 'createFirewall', skip: 1 });
  const { error } = await deploy({ name: 'undone', firewall: { one: WEB, two: WEB } }, [], 10);
  expect(error.message).toContain('compute.firewalls.create');
  expect(await liveCluster(sandbox, 'undone')).toBeUndefined();
  expect(await rulesOf('undone')).toEqual([]);
});

test('a subnet that GKE made and left behind is named, with the command that deletes it', async () => {
  await deploy({ name: 'own-subnet', ipRanges: { nodes: '/26' } });
  const { subnetwork } = await liveCluster(sandbox, 'own-subnet');
  const { leftovers } = await gketestJson(sandbox, ['destroy', 'own-subnet']);
  expect(leftovers.spared).toMatchObject([
    { kind: 'subnet', name: subnetwork, reason: expect.stringContaining(`subnets delete ${subnetwork}`) },
  ]);
});

test('a Shared VPC is refused before any change', async () => {
  const config = { name: 'shared', network: 'projects/host/global/networks/ci', firewall: { web: WEB } };
  const writes = await writesDuring(sandbox, async () => {
    expect((await deploy(config, [], 2)).error.message).toContain('Shared VPC');
  });
  expect(writes).toEqual([]);
});

describe("a group's rules", () => {
  const firewall = { mesh: { allow: ['all'], from: ['clusters'] } };

  async function expectToAdmit(member, members) {
    const clusters = await Promise.all(members.map((each) => liveCluster(sandbox, `trio-${each}`)));
    const [{ sourceRanges, sourceTags }] = await rulesOf(`trio-${member}`);
    expect(sourceRanges.sort()).toEqual(clusters.map(({ clusterIpv4Cidr }) => clusterIpv4Cidr).sort());
    expect(sourceTags.sort()).toEqual(clusters.flatMap(({ nodePools }) => nodePools[0].config.tags).sort());
  }

  test('admit every member, also one with no rules and one that moved on to another zone', async () => {
    await sandbox.fault({ kind: 'stockout', location: 'us-east1-c', seconds: 6 });
    const clusters = {
      a: {},
      b: { location: ['us-east1-c', 'us-east1-d'] },
      c: { firewall: { mesh: false } },
    };
    await deploy({ name: 'trio', firewall, clusters });
    for (const member of ['a', 'b']) await expectToAdmit(member, ['a', 'b', 'c']);
    expect(await rulesOf('trio-b')).toHaveLength(1);
    expect(await rulesOf('trio-c')).toEqual([]);
  });

  test('lose a member that is destroyed, and go with the group', async () => {
    await gketestJson(sandbox, ['destroy', 'trio-b']);
    await expectToAdmit('a', ['a', 'c']);
    await gketestJson(sandbox, ['destroy', 'trio']);
    for (const member of ['a', 'b']) expect(await rulesOf(`trio-${member}`)).toEqual([]);
  });
});
