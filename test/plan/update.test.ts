import { describe, expect, test } from 'vitest';
import { renewedExpiry } from '../../src/plan/expiry.js';
import { planUpdate } from '../../src/plan/update.js';
import { context, liveOf, NOW } from './live.js';

const withDb = (db, rest = {}) => ({ ...rest, pools: { 'default-pool': {}, db } });
const plan = (before, after, permissions = {}, sizes = {}) =>
  planUpdate(context, after, liveOf(before, sizes), permissions);
const steps = (...args) => plan(...args).steps;
const poolSteps = (...args) => steps(...args).filter(({ pool }) => pool);
const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

describe('each setting of a pool has its class', () => {
  test.each([
    ['nodes', 3, 'in-place', '--num-nodes=3'],
    ['labels', { a: 'b' }, 'in-place', '--node-labels=a=b'],
    ['taints', ['a=b:NoSchedule'], 'in-place', '--node-taints=a=b:NoSchedule'],
    ['nodeLocations', ['us-east1-c'], 'in-place', '--node-locations=us-east1-c'],
    ['surge', 'all', 'in-place', '--max-surge-upgrade=20'],
    ['autoscaling', { min: 1, max: 2 }, 'in-place', '--max-nodes=2'],
    ['machineType', 'e2-medium', 'recreates-nodes', '--machine-type=e2-medium'],
    ['diskType', 'pd-ssd', 'recreates-nodes', '--disk-type=pd-ssd'],
    ['diskSizeGb', 50, 'recreates-nodes', '--disk-size=50GB'],
    ['imageType', 'ubuntu_containerd', 'recreates-nodes', '--cluster-version=1.34.2-gke.1300'],
    ['imageStreaming', true, 'recreates-nodes', '--enable-image-streaming'],
    [
      'containerd',
      { writableCgroups: { enabled: true } },
      'recreates-nodes',
      '--containerd-config-from-file=',
    ],
    [
      'systemConfig',
      { kubeletConfig: { podPidsLimit: 2048 } },
      'recreates-nodes',
      '--system-config-from-file=',
    ],
    ['metadata', { a: 'b' }, 'new-pool', '--flags-file='],
    ['tags', ['a'], 'in-place', '--tags=a'],
    ['scopes', ['pubsub'], 'new-pool', '--scopes=pubsub'],
    ['serviceAccount', 'a@p.test', 'new-pool', '--service-account=a@p.test'],
    ['spot', true, 'new-pool', '--spot'],
    ['localSsds', { count: 2, mode: 'block' }, 'new-pool', '--local-nvme-ssd-block=count=2'],
    [
      'accelerator',
      { type: 'nvidia-l4', count: 1 },
      'new-pool',
      'type=nvidia-l4,count=1,gpu-driver-version=default',
    ],
  ])('%s', (key, value, kind, flag) => {
    const planned = poolSteps(withDb({ machineType: 'n1-standard-4' }), withDb({ [key]: value }), {
      replace: true,
    });
    expect(planned.flatMap((step) => step.changes ?? [])).toMatchObject([
      { setting: `pools.db.${key}`, class: kind },
    ]);
    expect(planned.at(-1).command.join(' ')).toContain(flag);
  });
});

test('a replacement is refused without permission', () => {
  expect(() => plan(withDb({}), withDb({ spot: true, nodes: 3 }))).toThrow(
    refusal('refused', 'to change spot'),
  );
});

test('a replacement keeps the live size, the limits and the shape that the config leaves open', () => {
  const before = withDb({
    autoscaling: { min: 1, max: 6 },
    machineType: 'n2-standard-8',
    surge: 3,
    taints: ['a=b:NoSchedule'],
  });
  const [remove, create] = poolSteps(before, withDb({ spot: true, nodes: 1 }), { replace: true }, { db: 5 });
  expect(remove.command).toContain('delete');
  expect(create.command).toEqual(
    expect.arrayContaining([
      '--num-nodes=5',
      '--max-nodes=6',
      '--max-surge-upgrade=3',
      '--machine-type=n2-standard-8',
      '--node-taints=a=b:NoSchedule',
    ]),
  );
});

test('the last untainted pool is neither replaced nor pruned, unless another comes first', () => {
  const before = withDb({ taints: ['a=b:NoSchedule'] });
  const after = { pools: { ...before.pools, 'default-pool': { spot: true } } };
  expect(() => plan(before, after, { replace: true })).toThrow(refusal('refused', 'last untainted'));
  const ids = poolSteps(before, { pools: { ...after.pools, spare: {} } }, { replace: true }).map(
    ({ id }) => id,
  );
  expect(ids).toEqual(['create/spare', 'delete/default-pool', 'create/default-pool']);
  const tainted = { pools: { 'default-pool': { taints: ['a=b:NoSchedule'] } } };
  expect(() => plan({ pools: { ...tainted.pools, db: {} } }, tainted, { prune: true })).toThrow(
    refusal('refused', 'Pool db is the last'),
  );
});

test('two untainted pools are never gone at the same time', () => {
  const order = poolSteps(withDb({}), withDb({}, { metadata: { a: 'b' } }), { replace: true });
  expect(order.map(({ id, after }) => [id, after.filter((other) => other !== 'update/labels')])).toEqual([
    ['delete/default-pool', []],
    ['create/default-pool', ['delete/default-pool']],
    ['delete/db', ['create/default-pool']],
    ['create/db', ['delete/db']],
  ]);
});

test('an unlisted pool is left with a note, and deleted only by prune', () => {
  const after = { pools: { 'default-pool': {} } };
  expect(plan(withDb({}), after).notes).toEqual([expect.stringContaining('Pool db is not in the config')]);
  expect(steps(withDb({}), after)).toEqual([]);
  expect(steps(withDb({}), after, { prune: true }).map(({ id }) => id)).toEqual(['delete/db']);
});

test('turning autoscaling off with a fixed size says how many nodes go', () => {
  const planned = steps(
    withDb({ autoscaling: { min: 1, max: 6 } }),
    withDb({ autoscaling: false, nodes: 1 }),
    {},
    { db: 4 },
  );
  expect(planned.map(({ id }) => id)).toEqual(['autoscaling/db', 'resize/db']);
  expect(planned[1].description).toContain('deleting 3 nodes');
});

test.each([
  [{ network: 'other' }, 'network cannot change'],
  [{ ipRanges: { pods: '/21' } }, 'ipRanges.pods cannot change'],
  [{ version: '1.35' }, 'older than 1.35'],
  [{ autopilot: true }, 'autopilot cannot change'],
  [{ dataplaneV2: true }, 'dataplaneV2 cannot change'],
])('%j is refused on a live cluster', (change, text) => {
  expect(() => plan(withDb({}), withDb({}, change))).toThrow(refusal('refused', text));
});

test('streaming is refused on a live pool whose image lacks it', () => {
  const before = withDb({ imageType: 'windows_ltsc_containerd' });
  expect(() => plan(before, withDb({}, { imageStreaming: true }))).toThrow(
    refusal('bad-input', 'windows_ltsc_containerd'),
  );
});

test('header values and long metadata stay out of a plan and its commands', () => {
  const header = [{ key: 'Authorization', value: ['Bearer made-up-1'] }];
  const containerd = {
    registryHosts: [{ server: 'docker.io', hosts: [{ host: 'https://m.test', header }] }],
  };
  const planned = steps(withDb({}), withDb({ containerd, metadata: { big: 'x'.repeat(30_000) } }), {
    replace: true,
  });
  const shown = JSON.stringify(planned.map(({ command, changes }) => ({ command, changes })));
  expect(shown).not.toContain('made-up-1');
  expect(shown).toContain('(30000 bytes)');
  expect(JSON.stringify(planned.map(({ files }) => files))).toContain('made-up-1');
});

test('auto-upgrade goes off after leaving a channel, and on before joining one', () => {
  const none = { channel: 'none', pools: { 'default-pool': {} } };
  const regular = { ...none, channel: 'regular' };
  expect(steps(regular, none).map(({ id }) => id)).toEqual([
    'update/channel',
    'update/default-pool/autoUpgrade',
  ]);
  expect(steps(none, regular).map(({ id }) => id)).toEqual([
    'update/default-pool/autoUpgrade',
    'update/channel',
  ]);
});

test('the expiry is renewed only under half the ttl, and other labels are kept', () => {
  const config = withDb({});
  const after = (hours) =>
    planUpdate({ ...context, now: NOW + hours * 3_600_000 }, config, liveOf(config), {}).steps;
  expect(after(5.9)).toEqual([]);
  expect(after(7)[0].command).toContain(
    `--update-labels=gketest-format=1,gketest-expires=${NOW / 1000 + 19 * 3600},theirs=x`,
  );
});

test('without a ttl, a cluster that was given an hour is renewed by an hour, also once it has expired', () => {
  const live = liveOf(withDb({}));
  live.cluster.createTime = new Date(NOW + 11 * 3_600_000).toISOString();
  const renewedAt = (hours) => renewedExpiry(live.cluster, undefined, NOW + hours * 3_600_000);
  expect([11.25, 11.75, 14].map((hours) => (renewedAt(hours) - NOW / 1000) / 3600)).toEqual([12, 12.75, 15]);
});

test("where the config is silent, a new pool is like the others in its account and in GKE's management", () => {
  const before = withDb({}, { channel: 'none', serviceAccount: 'nodes@p.iam.gserviceaccount.com' });
  const after = { pools: { ...withDb({ spot: true }).pools, web: {} } };
  const flags = ['--no-enable-autoupgrade', '--service-account=nodes@p.iam.gserviceaccount.com'];
  const creations = (live) => steps(live, after, { replace: true }).filter(({ sizeAfter }) => sizeAfter);
  expect(creations(before).map(({ command }) => command)).toEqual(
    Array(2).fill(expect.arrayContaining(flags)),
  );
  expect(
    creations(withDb({}))
      .flatMap(({ command }) => command)
      .filter((flag) => flags.includes(flag)),
  ).toEqual([]);
});

test('CFS quota is on where GKE does not state it', () => {
  const quota = (cpuCFSQuota) =>
    steps(withDb({}), withDb({ systemConfig: { kubeletConfig: { cpuCFSQuota } } }));
  expect([quota(true).length, quota(false).length]).toEqual([0, 1]);
});

test("a stranger's cluster never gains gketest's labels", () => {
  const live = liveOf(withDb({}));
  live.cluster.resourceLabels = { theirs: 'x' };
  const [step] = planUpdate(
    context,
    withDb({}, { ttl: '1h', waitFor: 'api', labels: { a: 'b' } }),
    live,
    {},
  ).steps;
  expect(step.command).toContain('--update-labels=theirs=x,a=b');
});

test('workload identity comes to the cluster before its pools, and leaves it after them', () => {
  const ids = (workloadIdentity) => {
    const live = liveOf({ pools: { db: {} } });
    if (!workloadIdentity) {
      live.cluster.workloadIdentityConfig = { workloadPool: 'p.svc.id.goog' };
      live.cluster.nodePools[0].config.workloadMetadataConfig = { mode: 'GKE_METADATA' };
    }
    return planUpdate(context, { workloadIdentity, pools: { db: {} } }, live, {}).steps.map(({ id }) => id);
  };
  expect(ids(true)).toEqual(['update/workloadIdentity', 'update/db/workloadIdentity']);
  expect(ids(false)).toEqual(['update/db/workloadIdentity', 'update/workloadIdentity']);
});

test("a pool's new image and version go in one call, and an older version is only noted", () => {
  const live = liveOf(withDb({}));
  live.cluster.nodePools[1].version = '1.33.1-gke.1';
  const planned = planUpdate(context, withDb({ version: '1.34', imageType: 'ubuntu_containerd' }), live, {});
  expect(planned.steps.map(({ command }) => command)).toEqual([
    expect.arrayContaining(['--image-type=ubuntu_containerd', '--cluster-version=1.34.2-gke.1300']),
  ]);
  expect(plan(withDb({}), withDb({ version: '1.33' }))).toMatchObject({
    steps: [],
    notes: [expect.stringContaining('newer than 1.33')],
  });
});
