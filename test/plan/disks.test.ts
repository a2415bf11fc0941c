import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Disk } from '../../src/gcloud/compute.js';
import { type Cluster, clusterReply } from '../../src/gcloud/replies.js';
import type { Volume } from '../../src/model/belongings.js';
import { planDeletion } from '../../src/plan/deletion.js';
import { judgeDisks, judgeOrphans, planDisks } from '../../src/plan/disks.js';
import type { PlanContext } from '../../src/plan/step.js';

// The test vector of RFC 4648.
const ID = 'mzxw6ytboi';
const RUN = { 'gketest-run': 'r1' };
const NAMED = { 'goog-k8s-cluster-name': 'c', 'goog-k8s-cluster-location': 'us-east1-b' };
const COPIED = { ...RUN, ...NAMED, 'gketest-format': '1', 'goog-gke-cluster-id-base32': ID };
const BY_DRIVER = '{"kubernetes.io/created-for/pv/name":"pvc-1"}';
const NODE = 'gke-c-p-1a2b3c4d-x1y2';
const BEFORE = '2027-01-01T00:00:00-08:00';
const context: PlanContext = {
  project: 'p',
  track: 'ga',
  name: 'c',
  location: 'us-east1-b',
  inputsFolder: '',
  now: 0,
};

const cluster = clusterReply.parse({
  name: 'c',
  location: 'us-east1-b',
  status: 'RUNNING',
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
    description: BY_DRIVER,
    labels: {},
    users: [],
    ...more,
  };
}

function volume(policy: Volume['policy'], name = 'pvc-1', location = 'us-east1-b'): Volume {
  return { name: 'pvc-1', disk: { name, location }, policy };
}

function belongings(subject: Disk, volumes: Volume[] | undefined) {
  const inventory = volumes && { volumes, balancers: [], stores: [] };
  return { cluster, inventory, disks: { items: [subject] }, rules: { items: [] } };
}

const lives = fc.record({
  origin: fc.constantFrom('driver', "another cluster's driver", 'hand'),
  older: fc.boolean(),
  labelsArrived: fc.boolean(),
  attached: fc.boolean(),
  policy: fc.constantFrom('delete', 'retain', 'static', 'volume deleted'),
  earlierMark: fc.constantFrom(
    {},
    {},
    { 'gketest-keep': 'mine' },
    { 'gketest-keep': 'unverified' },
    { 'gketest-disposable': 'true' },
  ),
  apiAnswers: fc.boolean(),
  markingFails: fc.boolean(),
  command: fc.constantFrom('destroy', 'destroy --no-wait', 'destroy --keep-disks', 'gc --disks --unverified'),
});

type Life = typeof lives extends fc.Arbitrary<infer T> ? T : never;

/** Plays one command on one disk: the marks, the delete and the sweep. */
function play(life: Life) {
  const { origin, policy, command } = life;
  const madeFor = {
    driver: { 'cluster-id-gke-io': ID },
    hand: {},
    "another cluster's driver": { 'cluster-id-gke-io': 'other' },
  };
  const subject = disk({
    description: origin === 'hand' ? '' : BY_DRIVER,
    labels: { ...madeFor[origin], ...(life.labelsArrived && COPIED), ...life.earlierMark } as Disk['labels'],
    users: life.attached ? [`instances/${NODE}`] : [],
    ...(life.older && { creationTimestamp: BEFORE }),
  });
  const volumes = policy === 'volume deleted' ? [] : [volume(policy)];
  const seen = belongings(subject, life.apiAnswers ? volumes : undefined);
  const doom = {
    wait: !command.includes('no-wait'),
    keepDisks: command.includes('keep'),
    unverified: command.includes('unverified'),
  };
  const { marks, following } = planDeletion(context, seen, doom);
  if (life.markingFails && marks.some(({ optional }) => !optional)) return undefined;
  const written = life.markingFails
    ? []
    : [...marks, ...following].flatMap(
        ({ command = [] }) => command.join(' ').match(/(?<=[=,])gketest-[\w=-]+/g) ?? [],
      );
  const after = {
    ...subject,
    users: [],
    labels: { ...subject.labels, ...Object.fromEntries(written.map((pair) => pair.split('='))) },
  };
  const swept = planDisks(
    context,
    judgeDisks({ ...seen, disks: { items: [doom.wait ? after : subject] } }, doom.keepDisks),
    doom,
  );
  const laterGc = (unverified: boolean) => planDisks(context, judgeOrphans([after], []), { unverified });
  return { doom, after, deleted: swept.steps.length > 0, named: swept.spared, laterGc };
}

test('only proof deletes a disk, now or later, and nothing disposable or unverified goes unmentioned', () => {
  const property = fc.property(lives, (life) => {
    const outcome = play(life);
    // Only a mark that would expose data may keep the cluster.
    if (!outcome) return void expect(life.earlierMark).toHaveProperty('gketest-disposable');
    const { doom, after, deleted, named, laterGc } = outcome;
    const keep = (life.earlierMark as Disk['labels'])['gketest-keep'];
    const read = life.apiAnswers ? life.policy : 'unread';
    const kept =
      life.origin !== 'driver' ||
      life.older ||
      keep === 'mine' ||
      doom.keepDisks ||
      read === 'retain' ||
      read === 'static';
    const disposable = !kept && read === 'delete' && !keep;

    expect(deleted).toBe(doom.wait && (disposable || (!kept && doom.unverified)));
    if (!kept && !deleted)
      expect(named).toMatchObject([disposable ? { name: 'pvc-1' } : { unverified: true }]);
    if (keep === 'mine') expect(after.labels['gketest-keep']).toBe('mine');
    if (deleted) return;
    if (!disposable) expect(laterGc(false).steps).toEqual([]);
    if (life.markingFails) return;
    if (disposable) expect(laterGc(false).steps).toHaveLength(1);
    // The last release takes whatever has a run's label and no gketest-keep.
    else if ('gketest-run' in after.labels || life.attached)
      expect(after.labels).toHaveProperty('gketest-keep');
    expect(laterGc(true).steps).toHaveLength(kept ? 0 : 1);
    if (!kept && !disposable) expect(laterGc(false).spared).toMatchObject([{ unverified: true }]);
  });
  fc.assert(property, { seed: 5, numRuns: 4000 });
});

describe("a cluster's disks", () => {
  const boot = { name: NODE, description: '', labels: { ...COPIED, 'goog-gke-node': '' } };
  const twin = { ...NAMED, ...RUN, 'goog-k8s-cluster-location': 'us-east1-c' };
  test.each<[string, Partial<Disk>, Volume[] | undefined, string | undefined]>([
    ["a volume's, where the driver sets no label", {}, [volume('delete')], 'disposable'],
    ["a volume's namesake in another zone", {}, [volume('delete', 'pvc-1', 'us-east1-c')], undefined],
    ['one that two volumes refer to', {}, [volume('delete'), volume('static')], 'kept'],
    ['unlabelled, but attached to a node', { users: [`instances/${NODE}`] }, undefined, 'unverified'],
    ["attached to somebody's machine", { users: ['instances/vm'] }, [volume('delete')], 'kept'],
    ['labelled with its name alone', { labels: NAMED }, [], 'kept'],
    ["the same call's next cluster's, after a stockout", { labels: twin }, [], undefined],
    ["that cluster's, young and marked", { labels: { ...RUN, 'gketest-cluster': 'other' } }, [], undefined],
    ['a boot disk in use', { ...boot, users: [`instances/${NODE}`] }, [], undefined],
    ['a loose boot disk', boot, undefined, 'disposable'],
    ['a copy of one', { ...boot, name: `${NODE}-copy` }, [], 'kept'],
    ["another cluster's boot disk, mounted here", { ...boot, name: 'gke-c-p-99999999-x1y2' }, [], 'kept'],
    ['one that is merely named like a boot disk', { ...boot, labels: COPIED }, [], 'kept'],
  ])('%s', (_, fields, volumes, verdict) => {
    expect(judgeDisks(belongings(disk(fields), volumes))[0]?.is).toBe(verdict);
  });

  test('a disposable mark counts once the cluster is going, and not before', () => {
    const seen = belongings(
      disk({ labels: { 'gketest-cluster': ID, 'gketest-disposable': 'true' } }),
      undefined,
    );
    const verdicts = ['RUNNING', 'STOPPING'].map(
      (status) => judgeDisks({ ...seen, cluster: { ...cluster, status } })[0]?.is,
    );
    expect(verdicts).toEqual(['unverified', 'disposable']);
  });

  test('a Retain disk that the listing missed is marked all the same', () => {
    const seen = belongings(disk(), [volume('retain'), volume('delete', 'pvc-2')]);
    const { marks } = planDeletion(
      context,
      { ...seen, disks: { items: [], gap: { message: '', refused: true } } },
      {},
    );
    expect(marks.map(({ command }) => command?.slice(3, 7))).toEqual([
      ['add-labels', 'pvc-1', '--zone=us-east1-b', '--labels=gketest-keep=true'],
    ]);
  });
});

describe('orphans', () => {
  const adopted = { ...cluster, resourceLabels: {} };
  const marked = { ...RUN, 'gketest-disposable': 'true' };
  test.each<[string, Partial<Disk>, Cluster[], string | undefined]>([
    ['its run has no cluster', { labels: marked }, [adopted], 'disposable'],
    ['its run has one', { labels: marked }, [cluster], undefined],
    ['the last release left it', { labels: COPIED }, [], 'unverified'],
    ['it has no run', { labels: NAMED }, [], undefined],
    [
      'its cluster lost its labels, by id',
      { labels: { ...marked, 'cluster-id-gke-io': ID } },
      [adopted],
      undefined,
    ],
    ['its cluster lost its labels, by name', { labels: { ...marked, ...NAMED } }, [adopted], undefined],
    [
      'a later cluster has the name',
      { labels: { ...marked, ...NAMED }, creationTimestamp: BEFORE },
      [adopted],
      'disposable',
    ],
    [
      'another cluster has used it since',
      { labels: { ...marked, ...COPIED, 'gketest-cluster': 'first' } },
      [],
      'kept',
    ],
    [
      'a boot disk that nobody saw',
      { name: NODE, description: '', labels: { ...COPIED, 'goog-gke-node': '' } },
      [],
      'unverified',
    ],
    ['its format is unknown', { labels: { ...marked, 'gketest-format': '2' } }, [], 'kept'],
  ])('%s', (_, fields, clusters, verdict) => {
    expect(judgeOrphans([disk(fields)], clusters)[0]?.is).toBe(verdict);
  });
});
