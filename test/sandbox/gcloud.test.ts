// The shapes of replies, as the real gcloud takes them.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

const COMPUTE = '/compute/v1/projects/sandbox';
let sandbox: TestSandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false, operationSeconds: 0 });
});
afterAll(() => sandbox.stop());

async function gcloud(line: string, env?: NodeJS.ProcessEnv) {
  const { exitCode, stdout, stderr } = await sandbox.gcloud([...line.split(' '), '--format=json'], { env });
  if (exitCode !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

test('the pinned gcloud logs in, and makes, changes and deletes a regional cluster', async () => {
  const { binFolder } = await ensureTools(['gcloud'], { env: sandbox.env, emit: () => {}, pinned: true });
  const env = { PATH: `${binFolder}:${sandbox.env.PATH}` };
  const target = 'wide --region=us-east1';
  const { credential } = await gcloud('config config-helper', env);
  expect(Date.parse(credential.token_expiry)).toBeGreaterThan(Date.now());
  const flags =
    '--num-nodes=1 --enable-image-streaming --enable-ip-alias --create-subnetwork=range=/26 --enable-dns-access';
  expect(await gcloud(`container clusters create ${target} ${flags}`, env)).toMatchObject([
    { status: 'RUNNING', currentNodeCount: 3, nodePools: [{ config: { gcfsConfig: { enabled: true } } }] },
  ]);
  const pool = await gcloud(
    'container node-pools update default-pool --cluster=wide --region=us-east1 --machine-type=n2-standard-4',
    env,
  );
  expect(pool.config.machineType).toBe('n2-standard-4');
  await gcloud(`container clusters delete ${target}`, env);
  expect((await sandbox.state()).machines).toEqual([]);
});

test('an instance is deleted from its group, which stays short until it is resized', async () => {
  await sandbox.seedCluster('groups', { location: 'us-east1' });
  const groups = await gcloud('compute instance-groups managed list --filter=name~^gke-groups-');
  expect(groups).toMatchObject(Array(3).fill({ targetSize: 1, size: '1' }));
  const group = `${groups[0].name} --zone=us-east1-b`;
  const [{ name }] = await gcloud(`compute instance-groups managed list-instances ${group}`);
  await gcloud(`compute instance-groups managed delete-instances ${group} --instances=${name}`);
  const inZone = async () => (await sandbox.state()).machines.filter(({ zone }) => zone === 'us-east1-b');
  expect(await inZone()).toEqual([]);
  expect(await gcloud(`compute instance-groups managed resize ${group} --size=1`)).toMatchObject([
    { targetSize: 1 },
  ]);
  expect(await inZone()).toHaveLength(1);
});

test('a batch of disk deletes takes the free ones and refuses the attached one', async () => {
  const users = ['projects/sandbox/zones/us-east1-b/instances/vm'];
  await sandbox.api('POST', `${COMPUTE}/zones/us-east1-b/disks`, { name: 'free', labels: { of: 'test' } });
  await sandbox.api('POST', `${COMPUTE}/zones/us-east1-b/disks`, {
    name: 'used',
    labels: { of: 'test' },
    users,
  });
  await sandbox.api('POST', `${COMPUTE}/regions/us-east1/disks`, { name: 'twin', labels: { of: 'test' } });
  await expect(gcloud('compute disks delete free used --zone=us-east1-b')).rejects.toThrow(
    'is already being used by',
  );
  expect(await gcloud('compute disks list --filter=labels.of=test --sort-by=name')).toMatchObject([
    { name: 'twin', region: expect.stringMatching(/regions\/us-east1$/), sizeGb: '10' },
    { name: 'used', zone: expect.stringMatching(/zones\/us-east1-b$/) },
  ]);
});

test('a label is added to those that a disk has', async () => {
  await sandbox.api('POST', `${COMPUTE}/regions/us-east1/disks`, { name: 'marked', labels: { a: '1' } });
  await gcloud('compute disks add-labels marked --region=us-east1 --labels=b=2');
  const { labels } = await sandbox.api('GET', `${COMPUTE}/regions/us-east1/disks/marked`);
  expect(labels).toEqual({ a: '1', b: '2' });
});

test('a filter that gcloud leaves to the server is applied', async () => {
  await sandbox.seedCluster('walled');
  const rules = await gcloud('compute firewall-rules list --filter=name~^gke-walled-.*-vms$');
  expect(rules).toMatchObject([{ targetTags: [expect.stringMatching(/^gke-walled-\w{8}-node$/)] }]);
});

test('disabled APIs and missing permissions show as they would on Google Cloud', async () => {
  await sandbox.configure({ disabledServices: ['containerfilesystem.googleapis.com'] });
  const services = await gcloud('services list --enabled --filter=config.name~^container');
  expect(services).toMatchObject([{ config: { name: 'container.googleapis.com' } }]);
  await sandbox.configure({ mayReadServices: false, mayReadInstanceGroups: false });
  await expect(sandbox.api('GET', '/v1/projects/sandbox/services')).rejects.toThrow(/^403/);
  await expect(sandbox.api('GET', `${COMPUTE}/aggregated/instanceGroupManagers`)).rejects.toThrow(/^403/);
});
