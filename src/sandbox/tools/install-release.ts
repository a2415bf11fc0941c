import { chmod, mkdir, rename, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { GketestError } from '../../errors.js';
import type { Progress } from '../../events.js';
import { run } from '../../process/run.js';
import { releaseFolder } from './cache.js';
import { CATALOG, type InstallOptions, type ToolName } from './catalog.js';
import { download } from './download.js';
import { installOnce } from './install-once.js';
import type { Release } from './releases.js';
import { Web } from './web.js';

/** Installs the build that a tool's makers publish. */
export async function installRelease(
  name: ToolName,
  release: Release,
  options: InstallOptions,
): Promise<void> {
  const target = releaseFolder(options.env, name);
  // It lies outside the attempt's folder, so that the next attempt can go on with it.
  const file = `${target}.download`;
  const web = new Web(options);
  const fill = async (folder: string, progress: Progress): Promise<void> => {
    await download(web, release, file, progress);
    const launcher = join(folder, 'bin', name);
    await mkdir(join(folder, 'bin'), { recursive: true });
    if (release.program === undefined) {
      await chmod(file, 0o755);
      return rename(file, launcher);
    }
    progress('unpacking');
    await unpack(file, release.folder ?? release.program, folder, options);
    await symlink(join('..', release.program), launcher);
    await rm(file);
  };
  const description = `Download ${name} ${CATALOG[name].pinned} from ${new URL(web.locate(release.url)).host}`;
  try {
    await installOnce({ target, description, fill }, options);
  } finally {
    await web.close();
  }
}

async function unpack(
  archive: string,
  member: string,
  folder: string,
  options: InstallOptions,
): Promise<void> {
  const { exitCode, command, stderr } = await run(['tar', '-xzof', archive, '-C', folder, member], options);
  if (exitCode === 0) return;
  throw new GketestError('environment', `${command} failed: ${stderr.trim()}`, {
    hint: 'Check that tar and gzip are installed and that the disk has room.',
  });
}
