import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig, resolveConfig, resolvePool } from '../../src/config/load.js';
import { effectivePool } from '../../src/config/pool.js';
import type { GketestEvent } from '../../src/events.js';
import { load, refusal, workspace } from './workspace.js';

test('later wins: preset, files in order, environment, --set, options', async () => {
  const cwd = workspace({
    'gketest.yaml': 'not: read',
    'a.yaml': 'preset: minimal\nname: a\nttl: 1h\nversion: 1.31\npools: {default-pool: {nodes: 2}}',
    'b.yaml': 'name: b\nttl: 2h\nversion:\nproject: from-file',
  });
  const config = await loadConfig({
    cwd,
    files: ['a.yaml', 'b.yaml'],
    env: { GKETEST_CLUSTER: 'env', GKETEST_PROJECT: 'env', GKETEST_LOCATION: 'us-east1-b, us-east1-c' },
    sets: ['project=set', 'channel=rapid'],
    overrides: { channel: 'stable', name: undefined },
  });
  expect(config).toStrictEqual({
    name: 'env',
    project: 'set',
    location: ['us-east1-b', 'us-east1-c'],
    version: '1.31',
    channel: 'stable',
    ttl: '2h',
    pools: { 'default-pool': { nodes: 2, machineType: 'e2-standard-2', diskSizeGb: 30 } },
  });
});

test('maps merge, lists replace, and false drops a pool or an add-on', async () => {
  const base = `pools:
  db: {taints: ["a:NoSchedule"], labels: {a: b}, autoscaling: {min: 1, max: 2}, localSsds: 2}
  extra: {}
addons:
  first: {kubectl: [version]}
  second: {chart: oci://example.com/x, version: 1, after: [first]}`;
  const { pools, addons } = await load(base, {
    sets: [
      'pools.db.taints=[b=c:NoExecute]',
      'pools.db.labels.example.com/role=db',
      'pools.db.autoscaling={totalMin: 0, totalMax: 9}',
      'pools.db.localSsds.mode=ephemeral',
      'pools.extra=false',
      'addons.first=no',
      'addons.second.kubectl=[get, nodes]',
    ],
  });
  expect(pools).toEqual({
    'default-pool': {},
    db: {
      taints: ['b=c:NoExecute'],
      labels: { a: 'b', 'example.com/role': 'db' },
      autoscaling: { totalMin: 0, totalMax: 9 },
      localSsds: { count: 2, mode: 'ephemeral' },
    },
  });
  expect(addons).toEqual({ second: { kubectl: ['get', 'nodes'], after: [] } });
});

test('a --set value arrives as typed', async () => {
  const config = await load('', {
    sets: ['version=1.30', 'metadata.args=a,b=c: #d', 'metadata.note=two\nlines'],
  });
  expect(config).toMatchObject({ version: '1.30', metadata: { args: 'a,b=c: #d', note: 'two\nlines' } });
});

test.each([
  ['nodes', '--set: "nodes" is not KEY.PATH=VALUE'],
  ['pools.db.taints[0]=a', 'set as a whole'],
  ['__proto__.x=1', '__proto__ cannot be a key'],
  ['pools.db.nodes=many', '--set: pools.db.nodes: "many" is not a whole number'],
  ['preset=../minimal', 'is not a preset. Write minimal'],
])('--set %s is refused', async (setting, message) => {
  expect(await refusal(load('', { sets: [setting] }))).toContain(message);
});

test('each path is relative to the file that names it', async () => {
  const cwd = workspace({
    'ci/a.yaml': `metadata: {motd: {file: motd.txt}}
pools: {db: {bootstrap: ./tune.sh}}
addons: {a: {chart: chart}, b: {kubectl: [apply, -f, tune.sh, --from-file=k=motd.txt, --, -f, tune.sh]}}`,
    'ci/motd.txt': '\uFEFFhello\r\n',
    'ci/tune.sh': '',
    'ci/chart/Chart.yaml': '',
    'b.yaml': 'pools: {db: {nodes: 2}}',
    'crds.yaml': '',
  });
  const sets = ['addons.c.manifest=crds.yaml'];
  const config = await loadConfig({ cwd, env: {}, files: ['ci/a.yaml', 'b.yaml'], sets });
  expect(config.metadata).toEqual({ motd: '\uFEFFhello\r\n' });
  expect(config.pools.db?.bootstrap).toBe(join(cwd, 'ci/tune.sh'));
  expect(config.addons).toEqual({
    a: { chart: join(cwd, 'ci/chart') },
    b: {
      kubectl: [
        'apply',
        '-f',
        `${cwd}/ci/tune.sh`,
        `--from-file=k=${cwd}/ci/motd.txt`,
        '--',
        '-f',
        'tune.sh',
      ],
    },
    c: { manifest: join(cwd, 'crds.yaml') },
  });
});

test.each(readdirSync('config/presets').map((file) => basename(file, '.yaml')))(
  'preset %s loads from any folder, and is valid input again',
  async (preset) => {
    const config = await load('', { preset });
    expect(config.pools['default-pool']?.nodes).toBeGreaterThan(0);
    expect(await resolveConfig(config, { env: {} })).toStrictEqual(config);
  },
);

test('a name and label values are made valid, with one note', async () => {
  const events: GketestEvent[] = [];
  const emit = (event: GketestEvent): number => events.push(event);
  const config = await load('name: PR_1\nlabels: {branch: "Feature/JIRA-12.fix", team: db}', { emit });
  await resolveConfig(config, { env: {}, emit });
  expect(config.name).toMatch(/^pr-1-\w{8}$/);
  expect(config.labels).toEqual({ branch: 'feature-jira-12-fix', team: 'db' });
  expect(events).toEqual([{ type: 'note', message: expect.stringMatching(/"PR_1".*feature-jira-12-fix/) }]);
});

test('for an object, the environment fills only what is unset', async () => {
  const env = { GKETEST_CLUSTER: 'env', GKETEST_PROJECT: 'env', GKETEST_LOCATION: '' };
  expect(await resolveConfig({ name: 'mine' }, { env })).toStrictEqual({
    name: 'mine',
    project: 'env',
    pools: { 'default-pool': {} },
  });
});

test('an empty option is refused, not passed over for the file', async () => {
  const message = await refusal(
    load('name: shared\nproject: shared', { overrides: { name: '', project: '' } }),
  );
  expect(message).toMatch(/command line: name: .*empty.*\n.*command line: project/);
});

test('an object that holds itself, or a function, is refused', async () => {
  const values: Record<string, unknown> = {};
  values.self = values;
  expect(await refusal(resolveConfig({ addons: { a: { values } } }))).toContain('nested');
  expect(await refusal(resolveConfig({ containerd: { a: () => 1 } }))).toContain('containerd.a: ');
});

test("a pool added later is checked against its cluster, and takes the cluster's settings", async () => {
  const cluster = await load(`imageStreaming: true
metadata: {a: cluster, b: cluster}
containerd: {writableCgroups: {enabled: true}, privateRegistryAccessConfig: {enabled: true}}`);
  expect(await refusal(resolvePool('old', { imageType: 'UBUNTU' }, cluster))).toContain('cannot stream');

  const input = { localSsds: 1, metadata: { b: 2 }, containerd: { writableCgroups: { enabled: false } } };
  const pools = { loader: await resolvePool('loader', input, cluster) };
  expect(effectivePool({ ...cluster, pools }, 'loader')).toEqual({
    localSsds: { count: 1, mode: 'block' },
    imageStreaming: true,
    metadata: { a: 'cluster', b: '2' },
    containerd: { writableCgroups: { enabled: false }, privateRegistryAccessConfig: { enabled: true } },
  });
});
