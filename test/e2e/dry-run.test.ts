// Each command is run twice: what its dry run prints must be what the sandbox then receives.
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { idLabelOf } from '../../src/model/disk-marks.js';
import { BY_DRIVER, disposable, namesIn, ownLabels, seedDisk } from '../soak/seeding.js';
import { configArguments, gketestJson, machineNames, writesDuring } from '../support/outcomes.js';
import { rehearsed, steady } from '../support/rehearsed.js';
import { startSandbox } from '../support/sandbox.js';

const PATH = '/v1/projects/sandbox/locations/us-east1-b/clusters';
let sandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

const received = async (args, options = {}) => (await rehearsed(sandbox, args, options)).received;

function seed(name) {
  const labels = {
    'gketest-format': '1',
    'gketest-expires': 'never',
    'gketest-run': name,
    'gketest-wait-for': 'none',
  };
  return sandbox.seedCluster(name, { labels });
}

/** Starts an operation that outlasts the dry run, unless the machine is very slow. Both runs must agree either way. */
async function underWay(request, method, path, body = undefined) {
  await sandbox.fault({ kind: 'slow-operation', request, seconds: 12 });
  await sandbox.api(method, path, body);
}

describe('one cluster with a control plane', () => {
  const deploy = (config) => [
    'deploy',
    ...configArguments(sandbox, { name: 'live', location: 'us-east1-b', ...config }),
  ];
  const addons = { note: { kubectl: ['create', 'configmap', 'note'] } };
  const options = { cluster: 'live' };

  test('deploy, when it is new', async () => {
    await sandbox.configure({ controlPlanes: true });
    const requests = await received(deploy({ pools: { db: { nodes: 1 } } }), options);
    await sandbox.configure({ controlPlanes: false });
    expect(requests).toEqual(['createCluster', 'createPool']);
  });

  test('deploy, when it has changed', async () => {
    const changed = deploy({ labels: { a: 'b' }, pools: { db: { nodes: 2 } }, addons });
    expect(await received(changed, options)).toEqual(['setLabels', 'resize']);
  });

  test('node replace', async () => {
    const [node] = await machineNames(sandbox, 'live', 'db');
    expect(await received(['node', 'replace', 'live', node], options)).toEqual([
      'deleteInstances',
      'resizeGroup',
    ]);
  });

  test('deploy, when its API is out of reach', async () => {
    await sandbox.fault({ kind: 'api-outage', cluster: 'live', seconds: 15 });
    const more = { ...addons, other: { kubectl: ['create', 'configmap', 'other'] } };
    expect(await received(deploy({ labels: { a: 'c' }, addons: more }), options)).toEqual(['setLabels']);
  });

  test.each([
    ['resize live --pool db --nodes 1', ['resize']],
    ['upgrade live --control-plane-only', ['upgradeControlPlane']],
  ])('%s, when its API is out of reach', async (line, requests) => {
    await sandbox.fault({ kind: 'api-outage', cluster: 'live', seconds: 8 });
    expect(await received(line.split(' '))).toEqual(requests);
  });

  test('a deploy that gives up on such an API says what kubectl said', async () => {
    await sandbox.fault({ kind: 'api-outage', cluster: 'live', seconds: 600 });
    const { error } = await gketestJson(sandbox, ['deploy', 'live', '--timeout', '30s'], 12);
    expect(error.message).toMatch(/127\.0\.0\.1:\d+.*refused|refused.*127\.0\.0\.1:\d+/);
  });

  test('extend and destroy, when its API is out of reach', async () => {
    expect(await received(['extend', 'live', '--ttl', '30h'])).toEqual(['setLabels']);
    expect(await received(['destroy', 'live'])).toEqual(['deleteCluster']);
  });
});

test('run prints the changes that come before its command', async () => {
  const args = ['run', 'job', '--set', 'waitFor=none', '--set', 'pools.db.nodes=1'];
  const { stdout } = await sandbox.gketest([...args, '--dry-run', '--', 'true']);
  const { stderr, exitCode } = await sandbox.gketest([...args, '--verbose', '--', 'true']);
  expect(exitCode, stderr).toBe(0);
  const changesIn = (text) => steady(text).match(/gcloud .* --async .*/g);
  expect(changesIn(stdout)).toHaveLength(2);
  expect(changesIn(stderr)).toEqual([...changesIn(stdout), expect.stringContaining('clusters delete job')]);
});

describe('a busy cluster', () => {
  const addPool = (name, pool) =>
    underWay('createPool', 'POST', `${PATH}/${name}/nodePools`, {
      nodePool: { name: pool, initialNodeCount: 1 },
    });

  test.each([
    ['deploy busy --set pools.a.nodes=1 --set pools.b.nodes=1', 'a', ['createPool']],
    ['resize busy --pool default-pool --nodes 2', 'c', ['resize']],
    ['extend busy --ttl 3h', 'd', ['setLabels']],
    ['upgrade busy --to 1.34 --pool b', 'e', ['upgradeControlPlane', 'upgradePool']],
  ])('%s', async (line, pool, requests) => {
    if (pool === 'a') await seed('busy');
    await addPool('busy', pool);
    expect(await received(line.split(' '))).toEqual(requests);
  });
});

describe('a cluster that is being deleted', () => {
  test('deploy makes a new one', async () => {
    await underWay('deleteCluster', 'DELETE', await seed('going'));
    expect(await received(['deploy', 'going', '--set', 'waitFor=none'])).toEqual(['createCluster']);
  });

  test('destroy sends nothing, and every change fails in both runs', async () => {
    await sandbox.fault({ kind: 'slow-operation', request: 'deleteCluster', seconds: 600 });
    await sandbox.api('DELETE', await seed('leaving'));
    const [node] = await machineNames(sandbox, 'leaving');
    const lines = [
      'extend leaving --ttl 1h',
      'resize leaving --pool default-pool --nodes 2',
      'upgrade leaving',
      `node replace leaving ${node}`,
    ];
    const writes = await writesDuring(sandbox, async () => {
      for (const line of lines.flatMap((each) => [`${each} --dry-run`, each]))
        expect((await gketestJson(sandbox, line.split(' '), 1)).error.message, line).toContain(
          'being deleted',
        );
    });
    expect(writes).toEqual([]);
    expect(await received(['destroy', 'leaving', '--no-wait'])).toEqual([]);
  });
});

describe('with disks', () => {
  /** A cluster that has expired, with a disk of each of these kinds. The disposable one has all its marks. */
  async function seedWith(project, name, kinds, labels = ownLabels(name, -1)) {
    const path = await sandbox.seedCluster(name, { project, labels });
    const own = {
      'gketest-run': name,
      'gketest-owner': 'ci',
      'gketest-location': 'us-east1-b',
      'gketest-cluster': idLabelOf(await sandbox.api('GET', path)),
    };
    const seeds = {
      kept: { labels: own },
      unverified: { labels: own, description: BY_DRIVER },
      disposable: disposable(own),
    };
    for (const kind of kinds) await seedDisk(sandbox, `${name}-${kind}`, { project, ...seeds[kind] });
    return path;
  }
  const keepBusy = (path) =>
    underWay('createPool', 'POST', `${path}/nodePools`, { nodePool: { name: 'a', initialNodeCount: 1 } });

  test('gc --disks --unverified, over clusters that are busy, being deleted and out of reach', async () => {
    const project = 'collected';
    const { 'gketest-wait-for': _, ...withApi } = ownLabels('silent', -1);
    await seedWith(project, 'silent', ['kept'], withApi);
    await keepBusy(await seedWith(project, 'working', ['unverified']));
    await underWay('deleteCluster', 'DELETE', await seedWith(project, 'ending', ['disposable']));
    await rehearsed(sandbox, ['gc', '--disks', '--unverified', '--project', project]);
    expect(await namesIn(sandbox, project)).toEqual({ clusters: [], disks: ['silent-kept'] });
  });

  test('destroy of a busy cluster', async () => {
    const project = 'destroyed';
    await keepBusy(await seedWith(project, 'working', ['unverified']));
    expect(await received(['destroy', 'working', '--project', project])).toEqual([
      'labelDisk',
      'deleteCluster',
    ]);
  });

  test('--keep-disks overrules the marks of a delete that is under way', async () => {
    const project = 'regretted';
    const path = await seedWith(project, 'ending', ['disposable']);
    await sandbox.fault({ kind: 'slow-operation', request: 'deleteCluster', seconds: 3000 });
    await sandbox.api('DELETE', path);
    const args = ['destroy', 'ending', '--keep-disks', '--no-wait', '--project', project];
    expect(await received(args)).toEqual(['labelDisk']);
    const disk = (await sandbox.state()).disks.find((each) => each.project === project && !each.boot);
    expect(disk.labels['gketest-keep']).toBe('true');
  });
});
