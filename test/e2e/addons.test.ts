import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeFiles } from '../addons/files.js';
import { configMap, deployment, job } from '../addons/manifests.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
  writeFiles(sandbox.folder, {
    'suite/cluster.yaml': {
      name: 'suite',
      location: 'us-east1-b',
      waitFor: 'pods',
      pools: { db: { bootstrap: './tune.sh', allowedPods: ['db'] } },
      addons: {
        note: { kubectl: ['annotate', 'deployment', 'web', 'team=storage'], after: ['web'] },
        web: { manifest: './web.yaml' },
      },
    },
    'suite/tune.sh': '#!/bin/sh\nsysctl -w vm.swappiness=1\n',
    'suite/web.yaml': deployment('web', { nodeSelector: { 'cloud.google.com/gke-nodepool': 'db' } }),
    'broken/manifest.yaml': `${JSON.stringify(configMap('half')).slice(0, -1)}\n`,
    'broken/job.yaml': job('seed', { fate: 'crash' }),
  });
});
afterAll(() => sandbox.stop());

async function deploy(...args: string[]) {
  const { exitCode, stdout } = await sandbox.gketest([
    'deploy',
    '-f',
    'suite/cluster.yaml',
    '--json',
    ...args,
  ]);
  return { exitCode, ...JSON.parse(String(stdout)) };
}

const writes = async () =>
  (await sandbox.apiRequests('suite')).filter(({ verb }) => !['get', 'list'].includes(verb));

describe('deploy with add-ons', () => {
  it('refuses a manifest that does not parse before it creates anything', async () => {
    expect(await deploy('--set=addons.bad.manifest=./broken/manifest.yaml')).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining('broken/manifest.yaml') },
    });
    expect((await sandbox.state()).clusters).toEqual([]);
  });

  it('plans them in their order', async () => {
    const { steps } = await deploy('--dry-run');
    expect(steps.map(({ description }) => description).slice(-3)).toEqual([
      'Install the bootstrap of pool db',
      'Install add-on web',
      'Install add-on note',
    ]);
  });

  it('installs them on a pool that is still coming up, and a second time changes nothing', async () => {
    expect(await deploy()).toMatchObject({ exitCode: 0 });
    const { stdout } = await sandbox.gketest([
      'kubectl',
      'suite',
      '--',
      'get',
      'deployment/web',
      '--output=json',
    ]);
    expect(JSON.parse(String(stdout))).toMatchObject({
      metadata: { annotations: { team: 'storage' } },
      status: { readyReplicas: 1 },
    });

    const before = await writes();
    expect(await deploy('--dry-run')).toMatchObject({ exitCode: 0, steps: [] });
    expect(await deploy()).toMatchObject({ exitCode: 0 });
    expect(await writes()).toEqual(before);
  });

  it("fails with the pods' states when one does, and keeps the cluster that it found", async () => {
    expect(await deploy('--set=addons.seed.manifest=./broken/job.yaml')).toMatchObject({
      exitCode: 1,
      error: {
        message: expect.stringMatching(/add-on seed.*\nPods:\n {2}default\/seed-.*exited with code 1/),
      },
    });
    expect((await sandbox.state()).clusters).toHaveLength(1);
  });
});
