import { expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/load.js';
import { planCreation } from '../../src/plan/create.js';
import { context } from './live.js';

const validVersions = ['1.35.6-gke.1', '1.34.4-gke.1', '1.33.5-gke.1', '1.32.9-gke.1'];
const offer = {
  defaultClusterVersion: '1.33.5-gke.1',
  validMasterVersions: validVersions,
  channels: [{ channel: 'REGULAR', defaultVersion: '1.33.5-gke.1', validVersions }],
};

async function plan(input, location = 'us-east1-b') {
  const config = await resolveConfig(input, { env: {} });
  return planCreation({ ...context, location }, config, { offer, owner: 'me', run: '1' });
}
const flagsOf = async (input, id = 'create') =>
  (await plan(input)).steps.find((step) => step.id === id).command;
const withDb = (db, rest = {}) => ({ ...rest, pools: { db } });

test.each([
  [withDb({ localSsds: 2 }), 'pools.db.localSsds: e2-standard-2 takes no local SSDs'],
  [withDb({ accelerator: { type: 'nvidia-l4' } }), 'e2-standard-2 takes no GPU'],
  [withDb({ containerd: { writableCgroups: { enabled: true } } }), 'pool db would run 1.33.5'],
  [{ containerd: { registryHosts: [{ server: 'docker.io' }] } }, 'registryHosts needs version 1.34.1'],
  [withDb({ version: '1.34' }), 'cannot run 1.34.4-gke.1 under a control plane at 1.33.5'],
  [withDb({ version: '1.32' }, { version: '1.35' }), 'cannot run 1.32.9'],
  [{ autopilot: true }, 'us-east1-b is a zone'],
])('%j is refused before the create', async (input, text) => {
  await expect(plan(input)).rejects.toMatchObject({
    code: 'bad-input',
    message: expect.stringContaining(text),
  });
});

test('a private cluster stays open to kubectl, unless somebody has said who may reach it', async () => {
  const opens = async (rest) =>
    (await flagsOf({ privateNodes: true, ...rest })).includes('--no-enable-master-authorized-networks');
  const closed = [
    { authorizedNetworks: ['203.0.113.0/24'] },
    { gcloudFlags: ['--enable-master-authorized-networks'] },
    { endpoint: 'internal' },
    { endpoint: 'dns' },
  ];
  expect(await Promise.all([{}, ...closed].map(opens))).toEqual([true, false, false, false, false]);
});

test("a pool has the cluster's tags and scopes beside its own, and a label may be empty", async () => {
  const input = withDb(
    { tags: 'db', scopes: 'pubsub', labels: { a: '' } },
    { tags: 'ci', scopes: 'gke-default' },
  );
  expect(await flagsOf(input, 'create/db')).toEqual(
    expect.arrayContaining(['--tags=ci,db', '--scopes=gke-default,pubsub', '--node-labels=a=']),
  );
});

test('the disk driver, which a create cannot turn off, is turned off afterwards', async () => {
  expect(await flagsOf({ gkeAddons: { GcePersistentDiskCsiDriver: false } }, 'update/gkeAddons')).toContain(
    '--update-addons=GcePersistentDiskCsiDriver=DISABLED',
  );
});

test.each([
  [{ channel: 'none' }, ['holdVersions']],
  [
    withDb({}, { gcloudFlags: ['--scopes=pubsub'] }),
    ['reaches only default-pool, not db. Use the key scopes'],
  ],
  [withDb({}, { gcloudFlags: ['--preemptible', '--enable-cost-allocation'] }), ["each pool's gcloudFlags"]],
  [withDb({ scopes: 'pubsub' }, { gcloudFlags: ['--scopes=pubsub'] }), []],
  [withDb({ gcloudFlags: ['--tags=a'] }, { gcloudFlags: ['--tags=a'] }), []],
  [{ gcloudFlags: ['--tags=a'] }, []],
])('%j warns of %j', async (input, texts) => {
  expect((await plan(input)).warnings).toEqual(texts.map((text) => expect.stringContaining(text)));
});
