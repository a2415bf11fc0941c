import { readdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { CATALOG, suitsSandbox } from '../../../src/sandbox/tools/catalog.js';
import { ensureTools, SANDBOX_TOOLS } from '../../../src/sandbox/tools/ensure.js';
import { toolVersion } from '../../../src/sandbox/tools/version.js';
import { loopbackEnv } from '../../support/loopback.js';
import { bareMachine, FILL_PREFIX } from './machine.js';

test.each([
  ['gcloud', '527.0.0', false],
  ['gcloud', '528.0.0', true],
  ['gcloud', '1000.0.0', true],
  ['kubectl', '1.32.9', false],
  ['kubectl', '1.33.0', true],
  ['kubectl', '1.34.1-dispatcher', false],
  ['kubectl', '1.35.0', false],
  ['kube-apiserver', '1.34.10', true],
  ['kube-apiserver', '1.33.4', false],
  ['etcd', '3.4.9', false],
  ['etcd', '3.5.21', true],
  ['etcd', '3.7.0', false],
  ['helm', '3.9.0', false],
  ['helm', '', false],
] as const)('%s %s suits the sandbox: %s', (name, version, suits) => {
  expect(suitsSandbox(name, version)).toBe(suits);
});

test('the real tools are found, and each tells a version that suits', async () => {
  const machine = bareMachine();
  const env = loopbackEnv(machine.folder);
  const { paths, binFolder } = await ensureTools(SANDBOX_TOOLS, { ...machine.options, env });

  expect(readdirSync(binFolder).sort()).toEqual(SANDBOX_TOOLS.toSorted());
  for (const name of SANDBOX_TOOLS) {
    const version = await toolVersion(name, paths[name], {
      ...machine.options,
      env: { ...machine.env, PATH: env.PATH },
    });
    expect(suitsSandbox(name, version), `${name} ${version}`).toBe(true);
  }
});

test('the pinned gcloud brings its own Python', async () => {
  const machine = bareMachine();
  const env = loopbackEnv(machine.folder);
  const { binFolder } = await ensureTools(['gcloud'], { ...machine.options, env, pinned: true });
  const broken = { ...env, CLOUDSDK_PYTHON: machine.program('python3', 'exit 1') };

  const { stdout } = await execa(join(binFolder, 'gcloud'), ['version'], { env: broken, extendEnv: false });

  expect(stdout).toContain(`Google Cloud SDK ${CATALOG.gcloud.pinned}`);
});

test('a tool on PATH is asked for its version once, and again when it is replaced', async () => {
  const machine = bareMachine();
  const kubectl = machine.program('kubectl', 'echo Client Version: v1.34.1');
  const first = await ensureTools(['kubectl'], machine.options);
  const nested = { ...machine.env, PATH: `${first.binFolder}:${machine.env.PATH}` };

  expect(readlinkSync(join(first.binFolder, 'kubectl'))).toBe(kubectl);
  expect(await ensureTools(['kubectl'], machine.options)).toEqual(first);
  expect(await ensureTools(['kubectl'], { ...machine.options, env: nested })).toEqual(first);
  expect(machine.calls()).toEqual(['kubectl version --client']);

  machine.program('kubectl', 'echo Client Version: v1.33.4-dispatcher');
  machine.program('micromamba', FILL_PREFIX);
  const { paths } = await ensureTools(['kubectl'], machine.options);
  expect((await execa(paths.kubectl)).stdout).toBe('installed');
});

test('a copy further along PATH serves when the first is too old', async () => {
  const machine = bareMachine();
  machine.program('helm', 'echo v2.17.0');
  const newer = machine.program('../more/helm', 'echo v3.19.0+g3d8990f');
  machine.env.PATH += `:${join(machine.folder, 'more')}`;

  expect((await ensureTools(['helm'], machine.options)).paths.helm).toBe(newer);
});

test("gcloud's version is read from its files, or else asked for offline and away from the user's settings", async () => {
  const machine = bareMachine();
  const settings = '$CLOUDSDK_CORE_CHECK_GCE_METADATA $CLOUDSDK_CORE_PROJECT $CLOUDSDK_CONFIG';
  machine.program('gcloud', `echo "${settings}" >> "$CALLS"; echo Google Cloud SDK 540.0.0`);
  machine.env.CLOUDSDK_CORE_PROJECT = 'production';
  machine.env.CLOUDSDK_CORE_CHECK_GCE_METADATA = 'true';

  writeFileSync(join(machine.folder, 'VERSION'), '530.0.0\n');
  await ensureTools(['gcloud'], machine.options);
  expect(machine.calls()).toEqual([]);

  rmSync(join(machine.folder, 'VERSION'));
  await ensureTools(['gcloud'], machine.options);
  expect(machine.calls()).toEqual(['gcloud version', expect.stringMatching(/^false {2}\/.*gketest-probe-/)]);
});

test('a cache that cannot be written is named, with the way to move it', async () => {
  const machine = bareMachine();
  machine.program('etcd', 'echo etcd Version: 3.5.21');
  writeFileSync(join(machine.folder, 'cache'), 'a file is in the way');

  await expect(ensureTools(['etcd'], machine.options)).rejects.toMatchObject({
    code: 'environment',
    message: expect.stringContaining(join(machine.folder, 'cache')),
    hint: expect.stringContaining('XDG_CACHE_HOME'),
  });
});
