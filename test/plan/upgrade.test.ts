import { expect, test } from 'vitest';
import { resolveVersion } from '../../src/plan/cluster/versions.js';
import { isHalfDone, planUpgrade, upgradePath } from '../../src/plan/upgrade.js';
import { context, liveOf } from './live.js';

const [V34, V33_NEW, V33, V32, V31] = [
  '1.34.1-gke.9',
  '1.33.10-gke.1',
  '1.33.5-gke.1200',
  '1.32.9-gke.1',
  '1.31.2-gke.1',
];
const offer = { default: V33, versions: [V34, V33_NEW, V33, V32, V31], where: 'here' };

function stateOf(controlPlane, versions, nodes = undefined) {
  const state = liveOf({ pools: { small: { nodes: 1 }, large: { nodes: 4 } } });
  state.cluster.currentMasterVersion = controlPlane;
  for (const pool of state.cluster.nodePools) pool.version = versions[pool.name] ?? controlPlane;
  return { ...state, nodes };
}
const idsOf = (state, request, path) => planUpgrade(context, state, request, path).steps.map(({ id }) => id);

test.each([
  ['1.33', V33_NEW],
  ['1.33.5', V33],
  ['latest', V34],
  ['default', V33],
  ['oldest', V31],
])('%s resolves to %s', (wanted, version) => expect(resolveVersion(wanted, offer)).toBe(version));

test.each(['1.3', '1.30', '1.33.1', '1.33.5-gke.12'])(
  '%s matches nothing, and the nearest are listed',
  (wanted) => {
    expect(() => resolveVersion(wanted, offer)).toThrow(
      expect.objectContaining({ code: 'bad-input', message: expect.stringContaining(V33) }),
    );
  },
);

test('the path goes one minor at a time', () => {
  expect(upgradePath(V31, undefined, offer)).toEqual([V32]);
  expect(upgradePath(V31, '1.34', offer)).toEqual([V32, V33_NEW, V34]);
  expect(upgradePath(V33, '1.33.10', offer)).toEqual([V33_NEW]);
});

test('a target that the cluster has reached is safe to repeat', () => {
  expect(upgradePath(V33, '1.33', offer)).toEqual([V33]);
  expect(idsOf(stateOf(V33, {}), {}, [V33])).toEqual([]);
});

test.each(['1.32', '1.20', '1.33.4', 'oldest'])('%s is refused as a downgrade', (to) => {
  expect(() => upgradePath(V33, to, offer)).toThrow('downgrade');
});

test('each minor has the control plane first, then the pools with the largest in front', () => {
  expect(idsOf(stateOf(V32, {}), {}, [V33, V34])).toEqual(
    [V33, V34].flatMap((version) => [
      `upgrade/${version}`,
      `upgrade/large/${version}`,
      `upgrade/small/${version}`,
    ]),
  );
});

test('a pool two minors behind catches up before the control plane moves on', () => {
  expect(idsOf(stateOf(V33, { small: V31 }), {}, [V34]).slice(0, 2)).toEqual([
    `upgrade/small/${V33}`,
    `upgrade/${V34}`,
  ]);
});

test('a pool that is left out may not fall three minors behind', () => {
  expect(() => idsOf(stateOf(V31, {}), { controlPlaneOnly: true }, [V32, V33, V34])).toThrow(
    expect.objectContaining({ code: 'refused' }),
  );
  expect(idsOf(stateOf(V31, {}), { controlPlaneOnly: true }, [V32, V33])).toEqual([
    `upgrade/${V32}`,
    `upgrade/${V33}`,
  ]);
});

test('a pool that reports the new version while a node has the old one is half done', () => {
  const state = stateOf(V34, {}, [{ pool: 'large', version: V33, ready: true }]);
  expect(isHalfDone(state, {})).toBe(true);
  expect(isHalfDone(state, { pools: ['small'] })).toBe(false);
  expect(idsOf(state, {}, [V34])).toEqual([`upgrade/large/${V34}`]);
});

test('a surge is set first, with a note on the quota that it needs', () => {
  const plan = planUpgrade(context, stateOf(V33, {}), { surge: 'all' }, [V34]);
  expect(plan.steps[0].command).toEqual(
    expect.arrayContaining(['--max-surge-upgrade=20', '--max-unavailable-upgrade=0']),
  );
  expect(plan.notes).toEqual([expect.stringContaining('5 extra machines')]);
});
