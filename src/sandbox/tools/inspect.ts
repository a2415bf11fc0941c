import { join } from 'node:path';
import { cachePath, condaPrefix, releaseFolder } from './cache.js';
import { CATALOG, condaSpec, type InstallOptions, suitsSandbox, type ToolName } from './catalog.js';
import { copiesOnPath, isProgram } from './on-path.js';
import { toolVersion } from './version.js';

export interface FoundTool {
  path: string;
  version: string;
}

/** The copy of a tool that the sandbox would use: one on PATH that suits, else the pinned one if installed. */
export async function findTool(
  name: ToolName,
  options: InstallOptions & { pinned?: boolean | undefined },
): Promise<FoundTool | undefined> {
  const { env, pinned } = options;
  for (const path of pinned ? [] : copiesOnPath(name, env)) {
    // A link that an outer gketest put on PATH only leads to a copy that is found anyway.
    if (path.startsWith(cachePath(env, 'bin'))) continue;
    const version = await toolVersion(name, path, options);
    if (suitsSandbox(name, version)) return { path, version };
  }
  const path = [condaPrefix(env, [condaSpec(name)]), releaseFolder(env, name)]
    .map((folder) => join(folder, 'bin', name))
    .find(isProgram);
  return path === undefined ? undefined : { path, version: CATALOG[name].pinned };
}
