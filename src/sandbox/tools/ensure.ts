import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { GketestError, messageOf } from '../../errors.js';
import { cacheHome, cachePath, fingerprint } from './cache.js';
import type { InstallOptions, ToolName } from './catalog.js';
import { findTool } from './inspect.js';

export { SANDBOX_TOOLS, type ToolName } from './catalog.js';

export interface EnsureOptions extends InstallOptions {
  /** Ignore the tools on PATH. */
  pinned?: boolean | undefined;
}

export interface Tools {
  paths: Record<ToolName, string>;
  /** Holds links to exactly the tools that were asked for. It goes first on PATH. */
  binFolder: string;
}

/** Finds the tools, installing those that are missing. Once it has succeeded, it starts no process. */
export async function ensureTools(names: ToolName[], options: EnsureOptions): Promise<Tools> {
  try {
    const paths = await findOrInstall(names, options);
    return { paths, binFolder: await linkFolder(paths, options.env) };
  } catch (error) {
    if (!(error as NodeJS.ErrnoException | undefined)?.syscall) throw error;
    throw new GketestError(
      'environment',
      `Cannot keep the sandbox's tools in ${cacheHome(options.env)}: ${messageOf(error)}.`,
      {
        hint: 'Set XDG_CACHE_HOME to a folder that you may write to, with 2 GB free.',
        cause: error,
      },
    );
  }
}

async function findOrInstall(names: ToolName[], options: EnsureOptions): Promise<Tools['paths']> {
  const find = async (name: ToolName): Promise<string | undefined> => (await findTool(name, options))?.path;
  let found = await Promise.all(names.map(find));
  const missing = names.filter((_, index) => found[index] === undefined);
  if (missing.length > 0) {
    const { installTools } = await import('./install.js');
    await installTools(missing, options);
    found = await Promise.all(names.map(find));
  }
  const broken = names.find((_, index) => found[index] === undefined);
  if (broken) {
    throw new GketestError('environment', `${broken} was installed, but is gone or may not be run.`, {
      hint: `Delete ${cachePath(options.env)} and try again. If its disk is mounted noexec, set XDG_CACHE_HOME.`,
    });
  }
  return Object.fromEntries(names.map((name, index) => [name, found[index]])) as Tools['paths'];
}

/** The folder is named after its contents and appears whole, so it needs no lock and never changes. */
async function linkFolder(paths: Tools['paths'], env: NodeJS.ProcessEnv): Promise<string> {
  const links = Object.entries(paths).sort();
  const folder = cachePath(env, 'bin', fingerprint(links));
  if (existsSync(folder)) return folder;
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.`);
  try {
    await Promise.all(links.map(([name, path]) => symlink(path, join(draft, name))));
    await rename(draft, folder);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
