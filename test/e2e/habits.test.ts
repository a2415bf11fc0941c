// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a config's variables
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeFiles } from '../addons/files.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterAll(() => sandbox.stop());

async function gketest(args: string[], env: NodeJS.ProcessEnv = {}) {
  const { exitCode, stdout } = await sandbox.gketest([...args, '--json'], { env });
  return { exitCode, ...JSON.parse(String(stdout)) };
}

it("a variable in the name picks one job's cluster, and list needs none", async () => {
  writeFiles(sandbox.folder, { 'job.yaml': 'name: e2e-${RUN_ID}\nlocation: us-east1-b' });
  await Promise.all(['e2e-1', 'e2e-2'].map((name) => sandbox.seedCluster(name)));
  const destroy = ['destroy', '--force', '--file=job.yaml'];
  expect(await gketest(destroy)).toMatchObject({
    exitCode: 2,
    error: { message: expect.stringContaining('RUN_ID') },
  });
  expect(await gketest(['list', '--file=job.yaml'])).toMatchObject({ exitCode: 0 });
  expect(await gketest(destroy, { RUN_ID: '2' })).toMatchObject({ exitCode: 0 });
  expect((await sandbox.state()).clusters.map(({ name }) => name)).toEqual(['e2e-1']);
});

it('--set-string takes a title as text, and the later of it and --set wins', async () => {
  const { metadata } = await gketest([
    'validate',
    ...['--set', 'metadata.title=none', '--set-string', 'metadata.title=[WIP] Fix login'],
    ...['--set-string', 'metadata.note=none', '--set', 'metadata.note="quoted"'],
  ]);
  expect(metadata).toEqual({ title: '[WIP] Fix login', note: 'quoted' });
});

describe('an Autopilot cluster with no nodes', () => {
  const PILOT = ['pilot', '--location=us-east1'];
  beforeAll(async () => {
    const cluster = { autopilot: { enabled: true } };
    await sandbox.seedCluster('pilot', { location: 'us-east1', controlPlane: true, cluster });
  });

  it('passes check', async () => {
    expect(await gketest(['check', ...PILOT])).toMatchObject({ exitCode: 0, ok: true, problems: [] });
  });

  it('has all its diagnostics saved', async () => {
    const { saved, failed } = await gketest(['logs', ...PILOT, '--out=artifacts']);
    expect(failed).toEqual([]);
    expect(saved).toEqual(expect.arrayContaining(['cluster.json', 'nodes.txt', 'pods.txt', 'events.txt']));
  });
});
