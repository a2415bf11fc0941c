import { existsSync } from 'node:fs';
import { realpath, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { GketestError } from '../../errors.js';
import type { Progress } from '../../events.js';
import { shellLine } from '../../process/quote.js';
import { run } from '../../process/run.js';
import { condaPrefix } from './cache.js';
import type { InstallOptions } from './catalog.js';
import { INSTALL_TIMEOUT_MS, installOnce } from './install-once.js';
import { copiesOnPath, isProgram } from './on-path.js';

/** Where conda's shell hooks are in use, the installer is a shell function and only a variable names it. */
export function findCondaInstaller(env: NodeJS.ProcessEnv): string | undefined {
  const onPath = (name: string): string[] => copiesOnPath(name, env);
  const candidates = [
    ...onPath('micromamba'),
    ...onPath('mamba'),
    env.MAMBA_EXE,
    ...onPath('conda'),
    env.CONDA_EXE,
  ];
  return candidates.find((path) => path && isProgram(path));
}

/** Installs packages from conda-forge into a cached prefix of their own, and returns its bin folder. */
export async function installCondaPackages(specs: string[], options: InstallOptions): Promise<string> {
  const target = condaPrefix(options.env, specs);
  const what = specs.join(', ').replaceAll('=', ' ');
  await installOnce(
    {
      target,
      description: `Install ${what} from conda-forge`,
      fill: async (prefix, progress) => {
        await createPrefix(prefix, specs, what, progress, options);
        await bindGcloudToItsPython(prefix);
      },
    },
    options,
  );
  return join(target, 'bin');
}

async function createPrefix(
  prefix: string,
  specs: string[],
  what: string,
  progress: Progress,
  { env, emit, signal }: InstallOptions,
): Promise<void> {
  const installer = findCondaInstaller(env);
  if (!installer) {
    throw new GketestError(
      'environment',
      `Cannot install ${what}: no micromamba, mamba or conda is on PATH.`,
      {
        hint: 'Install micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html',
      },
    );
  }
  const name = basename(installer);
  progress(`${name} is downloading`);
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const result = await run([installer, 'create', '--yes', '--prefix', prefix, ...channel, ...specs], {
    // The prefix is ours alone: keep it out of the user's list of environments.
    env: { ...env, CONDA_REGISTER_ENVS: 'false', MAMBA_REGISTER_ENVS: 'false' },
    timeoutMs: INSTALL_TIMEOUT_MS,
    onOutput: (text) => {
      if (/Transaction starting|Executing transaction/.test(text)) progress(`${name} is unpacking`);
    },
    emit,
    signal,
  });
  if (result.exitCode === 0) return;
  const said = (result.stderr.trim() || result.stdout.trim()).split('\n').slice(-12).join('\n');
  const cause = result.timedOut ? 'It did not finish within an hour.' : said;
  throw new GketestError('environment', `${name} could not install ${what} from conda-forge.\n${cause}`, {
    hint: "Check the network and try again, or set GKETEST_TOOLS_SOURCE=releases to use the makers' own builds.",
  });
}

/** conda's gcloud takes the first Python on PATH, and the prefix, which has one that fits, is not on PATH. */
async function bindGcloudToItsPython(prefix: string): Promise<void> {
  const launcher = join(prefix, 'bin', 'gcloud');
  if (!existsSync(launcher)) return;
  const command = shellLine([
    'env',
    `CLOUDSDK_PYTHON=${join(prefix, 'bin', 'python3')}`,
    await realpath(launcher),
  ]);
  await rm(launcher);
  await writeFile(launcher, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
}
