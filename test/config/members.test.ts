import { expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/load.js';
import { memberConfigs } from '../../src/config/members.js';
import { load, refusal } from './workspace.js';

const MESH = `name: mesh
labels: {team: net}
pools: {default-pool: {nodes: 2, autoscaling: {min: 1, max: 3}}, db: {nodes: 3}}
firewall: {mesh: {allow: all, from: clusters}}
clusters:
  east: {location: us-east1-b, ttl: 1h}
  west:
    location: us-west1-a
    labels: {side: West}
    pools: {default-pool: {autoscaling: {totalMin: 1, totalMax: 9}}, db: false}
    firewall: {mesh: false}
  spare: false`;

test('each member is laid over the rest of the file, as a later layer is', async () => {
  expect(memberConfigs(await load(MESH), 'mesh')).toStrictEqual({
    east: {
      name: 'mesh-east',
      location: 'us-east1-b',
      ttl: '1h',
      labels: { team: 'net' },
      pools: { 'default-pool': { nodes: 2, autoscaling: { min: 1, max: 3 } }, db: { nodes: 3 } },
      firewall: { mesh: { allow: ['all'], from: ['clusters'] } },
    },
    west: {
      name: 'mesh-west',
      location: 'us-west1-a',
      labels: { team: 'net', side: 'west' },
      pools: { 'default-pool': { nodes: 2, autoscaling: { totalMin: 1, totalMax: 9 } } },
      firewall: {},
    },
  });
});

test('a resolved group is valid input, and comes back equal', async () => {
  const config = await load(MESH);
  expect(await resolveConfig(config, { env: {} })).toEqual(config);
});

test('--ttl reaches every member, and --location only those without their own', async () => {
  const config = await load(`${MESH}\n  plain:`, { overrides: { ttl: '9h', location: 'europe-west1-b' } });
  expect(Object.values(memberConfigs(config, 'mesh'))).toMatchObject([
    { ttl: '9h', location: 'us-east1-b' },
    { ttl: '9h', location: 'us-west1-a' },
    { ttl: '9h', location: 'europe-west1-b' },
  ]);
});

test('a fault is reported once, where it was written', async () => {
  const text = 'ttl: 12\nclusters:\n  a: {pools: {db: {nodes: many}}}\n  b: {project: other}';
  expect((await refusal(load(text))).split('\n  ')).toEqual([
    'The config has 3 faults:',
    expect.stringContaining('gketest.yaml:1: ttl: "12" has no unit'),
    expect.stringContaining('gketest.yaml:3: clusters.a.pools.db.nodes: "many" is not'),
    expect.stringContaining('gketest.yaml:4: clusters.b.project: is not for one member'),
  ]);
});
