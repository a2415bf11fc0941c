import { readdirSync, realpathSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { packageFile } from '../../../src/package-files.js';
import { cachePath } from '../../../src/sandbox/tools/cache.js';
import { ensureTools } from '../../../src/sandbox/tools/ensure.js';
import { bareMachine, FILL_PREFIX } from './machine.js';

type Machine = ReturnType<typeof bareMachine>;

const WAIT_FOR_GO = 'while [ -f "$CALLS" ] && [ ! -d "$CALLS.go" ]; do sleep 0.05; done';
const SOON = { timeout: 120_000 };

function sandboxInstall(machine: Machine) {
  machine.program('gcloud', 'echo Google Cloud SDK 540.0.0');
  const args = [packageFile('bin', 'gketest.js'), 'sandbox', 'install'];
  return execa(process.execPath, args, { env: machine.env, extendEnv: false, reject: false });
}

function installs(machine: Machine): string[] {
  return machine.calls().filter((call) => call.includes(' create '));
}

test.each(['micromamba', 'mamba', 'conda'])(
  '%s installs only what is missing, pinned, from conda-forge alone',
  async (installer) => {
    const machine = bareMachine();
    machine.program(installer, FILL_PREFIX);
    machine.program('etcd', 'echo etcd Version: 3.5.21');
    const wanted = ['etcd', 'kube-apiserver', 'kube-scheduler'] as const;

    const { paths } = await ensureTools([...wanted], machine.options);
    await ensureTools([...wanted], machine.options);

    expect((await execa(paths['kube-scheduler'])).stdout).toBe('installed');
    expect(installs(machine)).toEqual([
      expect.stringMatching(/ --override-channels --channel conda-forge kubernetes-server=1\.34\.3$/),
    ]);
    expect(machine.events).toContainEqual(
      expect.objectContaining({
        type: 'step-end',
        description: 'Install kubernetes-server 1.34.3 from conda-forge',
      }),
    );
  },
);

test("a failed install shows the installer's words, leaves nothing, and can be tried again", async () => {
  const machine = bareMachine();
  machine.program('micromamba', `${FILL_PREFIX}\necho 'could not resolve host' >&2; exit 1`);

  await expect(ensureTools(['etcd'], machine.options)).rejects.toMatchObject({
    code: 'environment',
    message: 'micromamba could not install etcd 3.4.16 from conda-forge.\ncould not resolve host',
  });
  expect(readdirSync(cachePath(machine.env, 'conda'))).toEqual([]);

  machine.program('micromamba', FILL_PREFIX);
  expect((await ensureTools(['etcd'], machine.options)).paths.etcd).toContain('etcd-3.4.16');
});

test('a prefix that someone deleted is installed again', async () => {
  const machine = bareMachine();
  machine.program('micromamba', FILL_PREFIX);
  const { paths, binFolder } = await ensureTools(['etcd'], machine.options);
  rmSync(dirname(dirname(realpathSync(paths.etcd))), { recursive: true });

  await ensureTools(['etcd'], machine.options);

  expect((await execa(join(binFolder, 'etcd'))).stdout).toBe('installed');
});

test('two processes that start at once install each package once', async () => {
  const machine = bareMachine();
  machine.program('micromamba', `${WAIT_FOR_GO}\n${FILL_PREFIX}`);
  const both = [sandboxInstall(machine), sandboxInstall(machine)];
  let begun = 0;
  for (const one of both) one.stderr.once('data', () => begun++);
  await vi.waitFor(() => expect([begun, installs(machine).length]).toEqual([2, 1]), SOON);
  await execa('mkdir', [`${machine.env.CALLS}.go`]);

  expect((await Promise.all(both)).map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  expect(installs(machine).map((call) => call.split(' ').at(-1))).toEqual([
    'kubernetes-client=1.34.3',
    'kubernetes-helm=4.2.0',
    'etcd=3.4.16',
    'kubernetes-server=1.34.3',
  ]);
});

test('an install that is killed half way is not taken for whole, and does not block the next', async () => {
  const machine = bareMachine();
  machine.program('micromamba', `${FILL_PREFIX}\necho 'exit 1' > "$4/bin/kubectl"; kill -9 $PPID`);
  expect((await sandboxInstall(machine)).signal).toBe('SIGKILL');
  // Saves waiting for the dead process's lock to go stale.
  utimesSync(cachePath(machine.env, 'conda', 'kubernetes-client-1.34.3.lock'), 0, 0);
  machine.program('micromamba', FILL_PREFIX);

  const { paths } = await ensureTools(['kubectl'], machine.options);

  expect((await execa(paths.kubectl)).stdout).toBe('installed');
  expect(readdirSync(cachePath(machine.env, 'conda'))).toHaveLength(2);
});
