// What a delete stores on disks, and gc on a cluster, spelt out. These texts never change.
import { expect, test } from 'vitest';
import { isCollected, LABEL } from '../../src/model/labels.js';
import { planDeletion } from '../../src/plan/deletion.js';
import { judgeOrphans } from '../../src/plan/disks.js';

const place = { name: 'e2e', location: 'us-east1-b' };
const cluster = {
  ...place,
  id: '666f6f626172',
  status: 'RUNNING',
  nodePools: [],
  resourceLabels: { 'gketest-format': '1', 'gketest-owner': 'ci', 'gketest-run': '3f2a9c0d1e4b5a67' },
};
const WHOSE = { 'gketest-cluster': 'mzxw6ytboi', 'gketest-location': 'us-east1-b', 'gketest-owner': 'ci' };
const youngDisk = (marks = {}) => ({
  name: 'pvc-1',
  location: 'us-east1-b',
  description: '{"kubernetes.io/created-for/pv/name":"pvc-1"}',
  labels: { 'cluster-id-gke-io': 'mzxw6ytboi', ...marks },
  users: [],
});

// A release without these marks deletes an orphan that has gketest-run and no gketest-keep, and no other.
const MARKS = [
  ['kept', 'retain', { 'gketest-keep': 'true', ...WHOSE }],
  ['unverified', undefined, { 'gketest-keep': 'unverified', ...WHOSE }],
  ['disposable', 'delete', { 'gketest-disposable': 'true', ...WHOSE, 'gketest-run': '3f2a9c0d1e4b5a67' }],
];

test.each(MARKS)('the marks of a disk that is %s are written, and read back', (is, policy, marks) => {
  const disk = youngDisk();
  const inventory = policy && { volumes: [{ name: 'pvc-1', disk, policy }], balancers: [] };
  const seen = { cluster, inventory, disks: { items: [disk] }, rules: { items: [] } };
  const [step] = planDeletion({ ...place, project: 'proj' }, seen, { wait: false }).marks;
  const pairs = Object.entries(marks).map((pair) => pair.join('='));
  expect(step.command).toContain(`--labels=${pairs.join(',')}`);
  expect(judgeOrphans([youngDisk(marks)], [])).toMatchObject([{ is }]);
});

test.each([
  ['true', 'kept'],
  ['', 'kept'],
  ['until-march', 'kept'],
  ['unverified', 'unverified'],
])('gketest-keep=%s outranks gketest-disposable', (keep, is) => {
  const marks = { ...WHOSE, 'gketest-disposable': 'true', 'gketest-keep': keep };
  expect(judgeOrphans([youngDisk(marks)], [])).toMatchObject([{ is }]);
});

test('gketest-collecting holds the expiry that gc acts on, and lapses when that is moved', () => {
  const expiring = (expires) => ({
    resourceLabels: { 'gketest-expires': expires, 'gketest-collecting': '1799172000' },
  });
  expect(LABEL.collecting).toBe('gketest-collecting');
  expect(['1799172000', '1799190000'].map(expiring).map(isCollected)).toEqual([true, false]);
});
