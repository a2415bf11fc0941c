import { afterAll, beforeAll, expect, test } from 'vitest';
import { gketestJson, liveCluster } from '../support/outcomes.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterAll(() => sandbox?.stop());

const deploy = (name: string, ...flags: string[]): string[] => [
  'deploy',
  name,
  '--set',
  'waitFor=none',
  ...flags,
];
const typesOn = async (name: string): Promise<string[]> =>
  (await sandbox.operations())
    .filter(({ cluster }) => cluster === name)
    .map(({ operationType }) => operationType);

test('a token source that is away, before a change or just after it, fails no deploy and repeats no change', async () => {
  const message = 'There was a problem refreshing your current auth tokens: upstream connect error';
  await sandbox.fault({ kind: 'token-source-away', times: 2 });
  await sandbox.fault({ kind: 'unknown-error', request: 'getOperation', message });
  const { stderr } = await gketestJson(sandbox, deploy('away', '--set', 'pools.db.nodes=1'));
  expect(stderr).toContain('upstream connect error');
  expect(await typesOn('away')).toEqual(['CREATE_CLUSTER', 'CREATE_NODE_POOL']);
});

test("a label write that meets a stale fingerprint is made again, and keeps its rival's label", async () => {
  await sandbox.seedCluster('raced', { labels: (await liveCluster(sandbox, 'away')).resourceLabels });
  await sandbox.fault({ kind: 'stale-labels' });
  const { expiresAt } = await gketestJson(sandbox, ['extend', 'raced', '--ttl', '30h']);
  expect(Date.parse(expiresAt) - Date.now()).toBeGreaterThan(29 * 3_600_000);
  expect((await liveCluster(sandbox, 'raced')).resourceLabels).toHaveProperty('rival-writes');
});
