import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Disk } from '../../src/gcloud/compute.js';
import { type Cluster, clusterReply } from '../../src/gcloud/replies.js';
import type { Volume } from '../../src/model/belongings.js';
import { planDeletion, planSweep } from '../../src/plan/deletion.js';
import { judgeDisks, judgeOrphans, planDisks } from '../../src/plan/disks.js';
import type { PlanContext, Step } from '../../src/plan/step.js';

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
  origin: fc.constantFrom('driver', 'driver', "another cluster's driver", 'hand'),
  older: fc.boolean(),
  labelsArrived: fc.boolean(),
  attached: fc.boolean(),
  policy: fc.constantFrom('delete', 'retain', 'static', 'volume deleted'),
  earlierMark: fc.constantFrom<Disk['labels']>(
    {},
    {},
    { 'gketest-keep': 'mine' },
    { 'gketest-keep': 'unverified' },
    { 'gketest-disposable': 'true' },
  ),
  api: fc.constantFrom('answers', 'answers', 'away', 'being deleted'),
  markingFails: fc.boolean(),
  listedAfter: fc.constantFrom(true, true, false),
  // A cancelled run deletes as --no-wait does, and gc as destroy does.
  command: fc.constantFrom(
    'destroy',
    'destroy --no-wait',
    'destroy --keep-disks',
    'destroy --keep-disks --no-wait',
    'gc --disks --unverified',
  ),
});

type Life = typeof lives extends fc.Arbitrary<infer T> ? T : never;

/** Plays one command on one disk: the marks, the delete and the sweep. */
function play(life: Life) {
  const { origin, policy, command, api } = life;
  const madeFor = {
    driver: { 'cluster-id-gke-io': ID },
    hand: {},
    "another cluster's driver": { 'cluster-id-gke-io': 'other' },
  };
  let subject = disk({
    description: origin === 'hand' ? '' : BY_DRIVER,
    labels: { ...madeFor[origin], ...(life.labelsArrived && COPIED), ...life.earlierMark },
    users: life.attached ? [`instances/${NODE}`] : [],
    ...(life.older && { creationTimestamp: BEFORE }),
  });
  const mark = (steps: Step[]): void => {
    const commands = life.markingFails ? '' : steps.flatMap((step) => step.command).join(' ');
    const written = commands.match(/(?<=[=,])gketest-[\w=-]+/g)?.map((pair) => pair.split('='));
    subject = { ...subject, labels: { ...subject.labels, ...Object.fromEntries(written ?? []) } };
  };
  const volumes = policy === 'volume deleted' ? [] : [volume(policy)];
  const seen = {
    ...belongings(subject, api === 'answers' ? volumes : undefined),
    cluster: { ...cluster, status: api === 'being deleted' ? 'STOPPING' : 'RUNNING' },
  };
  const doom = {
    wait: !command.includes('no-wait'),
    keepDisks: command.includes('keep'),
    unverified: command.includes('unverified'),
  };
  const plan = planDeletion(context, seen, doom);
  if (life.markingFails && plan.marks.some(({ optional }) => !optional)) return undefined;
  mark([...plan.marks, ...plan.following]);
  subject = { ...subject, users: [] };
  const disks = life.listedAfter ? { items: [subject] } : { items: [], gap: { message: '', refused: false } };
  const { steps, spared, missed } = planSweep(
    context,
    plan,
    doom.wait ? { ...seen, disks } : undefined,
    doom,
  );
  mark(steps);
  const laterGc = (unverified: boolean) => planDisks(context, judgeOrphans([subject], []), { unverified });
  const deleted = steps.some(({ id }) => id.startsWith('delete/'));
  return { doom, labels: subject.labels, deleted, named: spared, missed, laterGc };
}

test('only proof deletes a disk, now or later, and nothing disposable or unverified goes unmentioned', () => {
  const property = fc.property(lives, (life) => {
    const outcome = play(life);
    // Only a mark that would expose data may keep the cluster.
    if (!outcome) return void expect(life.earlierMark).toHaveProperty('gketest-disposable');
    const { doom, labels, deleted, named, missed, laterGc } = outcome;
    const { 'gketest-keep': keep, 'gketest-disposable': marked } = life.earlierMark;
    const read = life.api === 'answers' ? life.policy : 'unread';
    const kept =
      life.origin !== 'driver' ||
      life.older ||
      keep === 'mine' ||
      doom.keepDisks ||
      read === 'retain' ||
      read === 'static';
    const disposable = !kept && !keep && (read === 'delete' || (life.api === 'being deleted' && !!marked));
    const shouldGo = doom.wait && (disposable || (!kept && doom.unverified));

    expect(deleted).toBe(shouldGo && life.listedAfter);
    expect(missed).toHaveLength(shouldGo && !deleted ? 1 : 0);
    if (!kept && !deleted) expect(named.map(({ unverified }) => !unverified)).toEqual([disposable]);
    if (kept && life.attached) expect(named).toHaveLength(1);
    if (keep) expect([keep, ...(keep === 'mine' ? [] : ['true'])]).toContain(labels['gketest-keep']);
    if (deleted) return;
    if (!disposable) expect(laterGc(false).steps).toEqual([]);
    // Of a cluster that is being deleted, unverified disks are marked from the second listing.
    if (life.markingFails || (life.api === 'being deleted' && !life.listedAfter && !kept)) return;
    if (disposable) expect(laterGc(false).steps).toHaveLength(1);
    // The last release takes whatever has a run's label and no gketest-keep.
    else if ('gketest-run' in labels || life.attached) expect(labels).toHaveProperty('gketest-keep');
    expect(laterGc(true).steps).toHaveLength(kept ? 0 : 1);
    if (!kept && !disposable) expect(laterGc(false).spared).toMatchObject([{ unverified: true }]);
  });
  fc.assert(property, { seed: 5, numRuns: 6000 });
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
    [
      "attached to another cluster's node",
      { users: ['instances/gke-d-p-1a2b3c4d-x1y2'] },
      [volume('delete')],
      'kept',
    ],
    [
      'attached to a node of a new pool',
      { users: ['instances/gke-c-q-99999999-x1y2'] },
      [volume('delete')],
      'disposable',
    ],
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

  test('one that was to be kept is, though it could not be marked and has been detached since', () => {
    const plan = planDeletion(context, belongings(disk({ users: ['instances/vm'] }), [volume('delete')]), {});
    const { steps, spared } = planSweep(context, plan, belongings(disk(), [volume('delete')]), {});
    expect(steps.map(({ command }) => command?.[3])).toEqual(['add-labels']);
    expect(spared).toMatchObject([{ reason: 'attached to vm' }]);
  });

  test("a run's disposable disks are marked before its delete, and destroy's beside it", () => {
    const counts = [true, false].map((markFirst) => {
      const { marks, following } = planDeletion(context, belongings(disk(), [volume('delete')]), {
        markFirst,
      });
      return [marks.length, following.length];
    });
    expect(counts).toEqual([
      [1, 0],
      [0, 1],
    ]);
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
