// What firewall rules and groups store, spelt out. These texts never change.
import { expect, test } from 'vitest';
import { ownRules } from '../../src/model/firewall.js';
import { madeBy } from '../../src/model/labels.js';
import { matchName } from '../../src/model/names.js';
import { nodeTagOf } from '../../src/model/node-tag.js';
import { planFirewall } from '../../src/plan/firewall.js';
import { planRuleRemoval } from '../../src/plan/firewall-removal.js';

const SCOPE = { project: 'proj', track: 'ga' };
const member = (name, location, id, clusterIpv4Cidr) => ({
  name: `mesh-${name}`,
  location,
  id,
  clusterIpv4Cidr,
  status: 'RUNNING',
  nodePools: [],
  resourceLabels: {
    'gketest-format': '1',
    'gketest-owner': 'ci',
    'gketest-run': `3f2a9c0d1e4b5a67-${name}`,
    'gketest-group': 'mesh',
    'gketest-member': name,
  },
});
const east = member('east', 'us-east1-b', 'e1', '10.4.0.0/14');
const west = member('west', 'us-west1-a', 'w1', '10.8.0.0/14');
const [EAST, WEST] = ['gketest-204e8dcce471', 'gketest-295be82a11cb'];
const RULE = {
  name: `${EAST}-mesh`,
  location: 'global',
  description: `{"gketest":1,"rule":"${EAST}-mesh","cluster":"mesh-east","location":"us-east1-b","id":"e1","run":"3f2a9c0d1e4b5a67-east","owner":"ci","peers":{"${EAST}":"10.4.0.0/14","${WEST}":"10.8.0.0/14"}}`,
  allowed: [{ IPProtocol: 'all', ports: [] }],
  sourceRanges: ['10.4.0.0/14', '10.8.0.0/14'],
  sourceTags: [EAST, WEST],
  targetTags: [EAST],
};

test('a cluster has the node tag that it had', () => {
  expect([east, west].map(nodeTagOf)).toEqual([EAST, WEST]);
});

test('a rule is written with this description, and needs no change afterwards', () => {
  const config = { firewall: { mesh: { allow: ['all'], from: ['clusters'] } } };
  const [{ command }] = planFirewall(SCOPE, config, [east, west], []).steps;
  expect(command).toEqual(expect.arrayContaining([RULE.name, `--description=${RULE.description}`]));
  expect(planFirewall(SCOPE, config, [east, west], [RULE]).steps).toEqual([]);
});

test('a stored rule goes with its cluster, and loses a peer that has gone', () => {
  const after = (gone) => planRuleRemoval(SCOPE, ownRules([RULE]), (key) => gone.includes(key))[0].command;
  expect(after(['e1', EAST])).toEqual(expect.arrayContaining(['delete', RULE.name]));
  expect(after(['w1', WEST])).toEqual(
    expect.arrayContaining(['update', '--source-ranges=10.4.0.0/14', `--source-tags=${EAST}`]),
  );
});

test('a copy, and a rule of a later format, are not ours to touch', () => {
  const later = { ...RULE, description: RULE.description.replace('"gketest":1', '"gketest":2') };
  expect(ownRules([{ ...RULE, name: `${EAST}-copy` }, later])).toEqual([]);
});

test('a group is found by its label, and its members by the call that made them', () => {
  expect(matchName([east, west], { name: 'mesh' })).toMatchObject({ clusters: [east, west] });
  expect([east, west].map((cluster) => madeBy(cluster, '3f2a9c0d1e4b5a67'))).toEqual([true, true]);
});
