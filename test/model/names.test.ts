import { expect, test } from 'vitest';
import { matchName } from '../../src/model/names.js';

const [B, C, EUROPE] = ['us-east1-b', 'us-east1-c', 'europe-west1-b'];

function cluster(name, location, labels = {}, status = 'RUNNING') {
  const own = Object.entries({ format: '1', run: `${name}-${location}`, ...labels });
  const resourceLabels = Object.fromEntries(own.map(([key, value]) => [`gketest-${key}`, value]));
  return { name, location, status, resourceLabels };
}

function meant(clusters, name, locations = undefined, runId = undefined) {
  return matchName(clusters, { name, locations, runId }).clusters.map(
    (each) => `${each.name}@${each.location}`,
  );
}

test('locations bound the search, and a namesake beyond them is only pointed out', () => {
  const theirs = cluster('e2e', EUROPE);
  expect(matchName([theirs], { name: 'e2e', locations: [B, C] })).toEqual({
    clusters: [],
    elsewhere: EUROPE,
  });
  expect(meant([theirs, cluster('e2e', C)], 'e2e', [B, C])).toEqual([`e2e@${C}`]);
  expect(meant([theirs], 'e2e')).toEqual([`e2e@${EUROPE}`]);
});

test("two calls' clusters of one name are ambiguous, even if one is going", () => {
  expect(() => meant([cluster('e2e', B), cluster('e2e', C)], 'e2e', [B, C])).toThrow(`in ${B} and ${C}`);
  expect(() => meant([cluster('e2e', B, {}, 'STOPPING'), cluster('e2e', C)], 'e2e')).toThrow(
    `in ${B} and ${C}`,
  );
});

test('what a call left in an earlier location follows its living cluster', () => {
  const twins = [cluster('e2e', B, { run: 'r' }, 'ERROR'), cluster('e2e', C, { run: 'r' })];
  expect(meant(twins, 'e2e')).toEqual([`e2e@${C}`, `e2e@${B}`]);
  expect(meant([cluster('e2e', B, {}, 'STOPPING'), cluster('e2e', C)], 'e2e', [B, C])).toEqual([`e2e@${C}`]);
});

test('a group is its labelled members, wherever they are, and no cluster that only has its prefix', () => {
  const member = (name, location, run = 'r') =>
    cluster(`mesh-${name}`, location, { group: 'mesh', member: name, run: `${run}-${name}` });
  const clusters = [member('west', C), cluster('mesh-north', B), member('east', B)];
  expect(meant(clusters, 'mesh', [B])).toEqual([`mesh-east@${B}`, `mesh-west@${C}`]);
  expect(meant(clusters, 'mesh', [EUROPE])).toEqual([]);
  expect(meant([...clusters, member('east', EUROPE, 'other')], 'mesh', [B, C])).toHaveLength(2);
  expect(() => meant([...clusters, member('east', EUROPE, 'other')], 'mesh')).toThrow(
    'clusters named mesh-east',
  );
});

test("a colleague's group of the same name stays out of ours", () => {
  const member = (name, location, run) =>
    cluster(`mesh-${name}`, location, { group: 'mesh', member: name, run: `${run}-${name}` });
  const clusters = [member('east', B, 'ours'), member('west', C, 'ours'), member('eu', EUROPE, 'theirs')];
  expect(meant(clusters, 'mesh', [B])).toEqual([`mesh-east@${B}`, `mesh-west@${C}`]);
  expect(meant(clusters, 'mesh', [EUROPE])).toEqual([`mesh-eu@${EUROPE}`]);
});

test.each([
  ['a cluster and the alias', { alias: 'e2e' }],
  ['a cluster and a group', { group: 'e2e', member: 'a' }],
])('a name that is both %s is refused', (both, labels) => {
  expect(() => meant([cluster('e2e', B), cluster('other', B, labels)], 'e2e')).toThrow(`both ${both}`);
});

test("a call's id finds its clusters under any name, and never a namesake", () => {
  const clusters = [cluster('e2e', B), cluster('x-a', C, { group: 'x', member: 'a', run: 'id-a' })];
  expect(meant(clusters, 'e2e', undefined, 'id')).toEqual([`x-a@${C}`]);
  expect(meant(clusters, 'e2e', undefined, 'other')).toEqual([]);
});
