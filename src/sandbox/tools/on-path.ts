import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { cachePath } from './cache.js';

export function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Every copy of a program on PATH, in order. The links that gketest itself put there do not count. */
export function copiesOnPath(name: string, env: NodeJS.ProcessEnv): string[] {
  const ours = cachePath(env, 'bin');
  const folders = (env.PATH ?? '').split(delimiter).filter((one) => isAbsolute(one) && !one.startsWith(ours));
  return [...new Set(folders)].map((folder) => join(folder, name)).filter(isProgram);
}
