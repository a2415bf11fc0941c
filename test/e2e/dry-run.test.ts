// Each command is run twice: what its dry run prints must be what the sandbox then receives.
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { shellLine } from '../../src/process/quote.js';
import { configArguments, gketestJson, machineNames, writesDuring } from '../support/outcomes.js';
import { startSandbox } from '../support/sandbox.js';

const REQUESTS = [
  [/clusters create/, 'createCluster'],
  [/clusters delete/, 'deleteCluster'],
  [/clusters resize/, 'resize'],
  [/clusters upgrade .*--master/, 'upgradeControlPlane'],
  [/clusters upgrade/, 'upgradePool'],
  [/clusters update .*--(update|remove)-labels/, 'setLabels'],
  [/clusters update .*maintenance/, 'setMaintenance'],
  [/node-pools create/, 'createPool'],
  [/node-pools delete/, 'deletePool'],
  [/node-pools update/, 'updatePool'],
  [/delete-instances/, 'deleteInstances'],
  [/managed resize/, 'resizeGroup'],
  [/disks add-labels/, 'labelDisk'],
  [/disks delete/, 'deleteDisk'],
];
const PATH = '/v1/projects/sandbox/locations/us-east1-b/clusters';
let sandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

/** Ids and times differ from one call to the next. */
function steady(text) {
  return text.replace(/\b[0-9a-f]{16}\b|\b\d{10}\b|\d{4}-\d\d-\d\dT[\d:.]+Z/g, '#');
}

/** Gives the requests that the real run sent, having checked them against the dry run's. */
async function rehearsed(args, { cluster = undefined } = {}) {
  const insideWrites = async () => {
    const requests = cluster ? await sandbox.apiRequests(cluster).catch(() => []) : [];
    return requests.filter(
      ({ verb, uri }) => !['get', 'list', 'watch'].includes(verb) && !uri.includes('selfsubject'),
    ).length;
  };
  const before = await insideWrites();
  let steps;
  expect(
    await writesDuring(sandbox, async () => ({ steps } = await gketestJson(sandbox, [...args, '--dry-run']))),
  ).toEqual([]);
  expect(await insideWrites()).toBe(before);

  let log;
  const writes = await writesDuring(sandbox, async () => {
    log = steady((await gketestJson(sandbox, [...args, '--verbose'])).stderr);
  });
  const printed = steps.map(({ command }) => shellLine(command));
  const ofGcloud = printed.filter((line) => line.startsWith('gcloud'));
  for (const line of ofGcloud) expect(log).toContain(steady(line));
  const received = writes.filter(({ status }) => status === 200).map(({ kind }) => kind);
  expect(received.toSorted()).toEqual(
    ofGcloud.map((line) => REQUESTS.find(([pattern]) => pattern.test(line))?.[1]).sort(),
  );
  if (cluster) expect((await insideWrites()) > before).toBe(printed.length > ofGcloud.length);
  return received;
}

function seed(name, expires = 'never') {
  const labels = {
    'gketest-format': '1',
    'gketest-expires': expires,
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
    const received = await rehearsed(deploy({ pools: { db: { nodes: 1 } } }), options);
    await sandbox.configure({ controlPlanes: false });
    expect(received).toEqual(['createCluster', 'createPool']);
  });

  test('deploy, when it has changed', async () => {
    const changed = deploy({ labels: { a: 'b' }, pools: { db: { nodes: 2 } }, addons });
    expect(await rehearsed(changed, options)).toEqual(['setLabels', 'resize']);
  });

  test('node replace', async () => {
    const [node] = await machineNames(sandbox, 'live', 'db');
    expect(await rehearsed(['node', 'replace', 'live', node], options)).toEqual([
      'deleteInstances',
      'resizeGroup',
    ]);
  });

  test('deploy, when its API is out of reach', async () => {
    await sandbox.fault({ kind: 'api-outage', cluster: 'live', seconds: 15 });
    const more = { ...addons, other: { kubectl: ['create', 'configmap', 'other'] } };
    expect(await rehearsed(deploy({ labels: { a: 'c' }, addons: more }), options)).toEqual(['setLabels']);
  });

  test('a deploy that gives up on such an API says what kubectl said', async () => {
    await sandbox.fault({ kind: 'api-outage', cluster: 'live', seconds: 600 });
    const { error } = await gketestJson(sandbox, ['deploy', 'live', '--timeout', '30s'], 12);
    expect(error.message).toMatch(/127\.0\.0\.1:\d+.*refused|refused.*127\.0\.0\.1:\d+/);
  });

  test('destroy, when its API is out of reach', async () => {
    expect(await rehearsed(['destroy', 'live'])).toEqual(['deleteCluster']);
  });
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
    expect(await rehearsed(line.split(' '))).toEqual(requests);
  });
});

describe('a cluster that is being deleted', () => {
  test('deploy makes a new one', async () => {
    await underWay('deleteCluster', 'DELETE', await seed('going'));
    expect(await rehearsed(['deploy', 'going', '--set', 'waitFor=none'])).toEqual(['createCluster']);
  });

  test('destroy sends nothing, and extend fails in both runs', async () => {
    await sandbox.fault({ kind: 'slow-operation', request: 'deleteCluster', seconds: 600 });
    await sandbox.api('DELETE', await seed('leaving'));
    for (const flags of [['--dry-run'], []]) {
      const { error } = await gketestJson(sandbox, ['extend', 'leaving', '--ttl', '1h', ...flags], 1);
      expect(error.message).toContain('being deleted');
    }
    expect(await rehearsed(['destroy', 'leaving', '--no-wait'])).toEqual([]);
  });
});

test('gc --disks', async () => {
  await seed('expired', '1');
  expect(await rehearsed(['gc', '--disks'])).toContain('deleteCluster');
});
