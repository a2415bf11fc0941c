import { GketestError } from '../../errors.js';
import { CATALOG, condaSpec, type InstallOptions, type ToolName } from './catalog.js';
import { findCondaInstaller, installCondaPackages } from './conda.js';
import { releaseArch, releaseOf } from './releases.js';

/** Installs the pinned builds: through conda where there is an installer, else from their makers. */
export async function installTools(names: ToolName[], options: InstallOptions): Promise<void> {
  const arch = releaseArch(process);
  if (usesConda(options.env)) {
    for (const spec of new Set(names.map(condaSpec))) await installCondaPackages([spec], options);
    return;
  }
  const { installRelease } = await import('./install-release.js');
  for (const [index, name] of names.entries()) {
    try {
      await installRelease(name, releaseOf(name, arch), options);
    } catch (error) {
      if (!(error instanceof GketestError) || error.code !== 'environment') throw error;
      const missing = names.slice(index).map((one) => `${one} ${CATALOG[one].pinned}`);
      throw new GketestError(
        'environment',
        `${error.message}\nThe sandbox still lacks ${missing.join(', ')}.`,
        {
          hint: `${error.hint} Tools on PATH serve as well, and so does conda-forge if micromamba, mamba or conda is installed.`,
          cause: error,
        },
      );
    }
  }
}

function usesConda(env: NodeJS.ProcessEnv): boolean {
  const source = env.GKETEST_TOOLS_SOURCE;
  if (!source) return !env.GKETEST_TOOLS_MIRROR && findCondaInstaller(env) !== undefined;
  if (source === 'conda' || source === 'releases') return source === 'conda';
  throw new GketestError('bad-input', `GKETEST_TOOLS_SOURCE is "${source}".`, {
    hint: 'Set it to conda or releases, or leave it unset.',
  });
}
