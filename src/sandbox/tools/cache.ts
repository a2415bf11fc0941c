import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { CATALOG, type ToolName } from './catalog.js';

/** The XDG specification says to ignore a relative path. */
export function cacheHome(env: NodeJS.ProcessEnv): string {
  const named = env.XDG_CACHE_HOME;
  return named && isAbsolute(named) ? named : join(env.HOME || homedir(), '.cache');
}

/** A path in the tools' cache. `v1` is the version of its layout. */
export function cachePath(env: NodeJS.ProcessEnv, ...segments: string[]): string {
  return join(cacheHome(env), 'gketest', 'v1', ...segments);
}

/** A short file name that stands for `value`. */
export function fingerprint(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

export function condaPrefix(env: NodeJS.ProcessEnv, specs: string[]): string {
  return cachePath(
    env,
    'conda',
    specs
      .toSorted()
      .join('+')
      .replace(/[^\w.+]+/g, '-'),
  );
}

export function releaseFolder(env: NodeJS.ProcessEnv, name: ToolName): string {
  return cachePath(env, 'releases', `${name}-${CATALOG[name].pinned}`);
}
