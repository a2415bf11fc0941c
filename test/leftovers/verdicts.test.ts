import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Disk } from '../../src/gcloud/disks.js';
import { clusterReply } from '../../src/gcloud/replies.js';
import { idLabelOf, idLabelsOf } from '../../src/leftovers/disk-labels.js';
import type { Volume } from '../../src/leftovers/inventory.js';
import { type Evidence, judgeDisks, judgeOrphans } from '../../src/leftovers/verdicts.js';

const ID = 'goog-gke-cluster-id-base32';
const RUN = { 'gketest-run': 'r1' };
const NAMED = { 'goog-k8s-cluster-name': 'c', 'goog-k8s-cluster-location': 'us-east1-b' };
const FOR_VOLUME = '{"kubernetes.io/created-for/pv/name":"pvc-1"}';

const cluster = clusterReply.parse({
  name: 'c',
  location: 'us-east1-b',
  id: Buffer.from('foobar').toString('hex'),
  createTime: '2027-01-02T00:00:00+00:00',
  resourceLabels: RUN,
  nodePools: [
    { name: 'p', instanceGroupUrls: ['/zones/us-east1-b/instanceGroupManagers/gke-c-p-1a2b3c4d-grp'] },
  ],
});

function disk(more: Partial<Disk> = {}): Disk {
  const creationTimestamp = '2027-01-03T00:00:00-08:00';
  return {
    name: 'pvc-1',
    location: 'us-east1-b',
    creationTimestamp,
    description: '',
    labels: {},
    users: [],
    ...more,
  };
}

function volume(policy: Volume['policy'], location = 'us-east1-b'): Volume {
  return { name: 'pvc-1', disk: { name: 'pvc-1', location }, policy };
}

function actionFor(subject: Disk, more: Partial<Evidence> = {}): string | undefined {
  const evidence = { cluster, ids: ['ours'], volumes: [], keepDisks: false, ...more };
  return judgeDisks([subject], evidence, { living: false })[0]?.action;
}

describe("a deleted cluster's disks", () => {
  const elsewhere = { ...NAMED, ...RUN, 'goog-k8s-cluster-location': 'us-east1-c' };
  test.each<[string, Partial<Disk>, Partial<Evidence>, string | undefined]>([
    ['provisioned for a volume', {}, { volumes: [volume('delete')] }, 'delete'],
    ["a volume's namesake in another zone", {}, { volumes: [volume('delete', 'us-east1-c')] }, undefined],
    ['labelled with its run', { labels: RUN }, {}, 'delete'],
    ['labelled with its id', { labels: { [ID]: 'ours' } }, {}, 'delete'],
    ['labelled with its name alone', { labels: NAMED }, {}, 'spare'],
    ["the same call's next cluster, after a stockout", { labels: elsewhere }, {}, undefined],
    ["a Retain volume's", { labels: RUN }, { volumes: [volume('retain')] }, 'keep'],
    ["a stranger's, bound by hand", {}, { volumes: [volume('static')] }, 'spare'],
    ['bound by hand, and since given its labels', { labels: RUN }, { volumes: [volume('static')] }, 'keep'],
    ["an unread volume's", { labels: RUN, description: FOR_VOLUME }, { volumes: undefined }, 'spare'],
    ["a vanished volume's", { labels: RUN, description: FOR_VOLUME }, {}, 'delete'],
  ])('%s', (_, fields, evidence, action) => {
    expect(actionFor(disk(fields), evidence)).toBe(action);
  });

  test('no evidence outweighs a reason to spare', () => {
    const policies = fc.array(fc.constantFrom<Volume['policy']>('delete', 'retain', 'static'), {
      maxLength: 3,
    });
    const labels = fc.subarray(Object.entries({ ...RUN, ...NAMED, [ID]: 'ours', 'gketest-keep': '' }));
    const property = fc.property(
      policies,
      labels,
      fc.boolean(),
      fc.boolean(),
      (bound, pairs, attached, keepDisks) => {
        const subject = disk({ labels: Object.fromEntries(pairs), users: attached ? ['instances/vm'] : [] });
        fc.pre(
          attached ||
            keepDisks ||
            'gketest-keep' in subject.labels ||
            bound.some((each) => each !== 'delete'),
        );
        expect(actionFor(subject, { volumes: bound.map((policy) => volume(policy)), keepDisks })).not.toBe(
          'delete',
        );
      },
    );
    fc.assert(property, { seed: 5, numRuns: 500 });
  });
});

test("the id label is the id in base32, or what the cluster's own boot disks carry", () => {
  const boot = (name: string, id: string): Disk =>
    disk({ name, users: [`instances/${name}`], labels: { [ID]: id } });
  const disks = [boot('gke-c-p-1a2b3c4d-x1', 'seen'), boot('gke-c-p-99999999-x1', 'namesake')];
  // The test vector of RFC 4648.
  expect(idLabelsOf(cluster, disks)).toEqual(['mzxw6ytboi', 'seen']);
});

describe('orphans', () => {
  const adopted = { ...cluster, resourceLabels: {} };
  const before = '2027-01-01T00:00:00-08:00';
  test.each<[string, Partial<Disk>, (typeof cluster)[], string | undefined]>([
    ['its run has no cluster', { labels: RUN }, [adopted], 'delete'],
    ['its run has one', { labels: RUN }, [cluster], undefined],
    ['it has no run', { labels: NAMED }, [], undefined],
    [
      'its cluster lost its labels, by id',
      { labels: { ...RUN, [ID]: idLabelOf(cluster) ?? '' } },
      [adopted],
      undefined,
    ],
    ['its cluster lost its labels, by name', { labels: { ...RUN, ...NAMED } }, [adopted], undefined],
    [
      'a later cluster has the name',
      { labels: { ...RUN, ...NAMED }, creationTimestamp: before },
      [adopted],
      'delete',
    ],
    ['its format is unknown', { labels: { ...RUN, 'gketest-format': '2' } }, [], 'spare'],
  ])('%s', (_, fields, clusters, action) => {
    expect(judgeOrphans([disk(fields)], clusters)[0]?.action).toBe(action);
  });
});
