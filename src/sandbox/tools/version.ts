import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cachePath, fingerprint } from './cache.js';
import type { InstallOptions, ToolName } from './catalog.js';

/** The version of a tool, or '' if it does not tell. Each build of a tool is started only once. */
export async function toolVersion(name: ToolName, path: string, options: InstallOptions): Promise<string> {
  const real = realpathSync(path);
  const sdkVersion = join(dirname(real), '..', 'VERSION');
  if (name === 'gcloud' && existsSync(sdkVersion)) return readFileSync(sdkVersion, 'utf8').trim();

  const { mtimeMs, size } = statSync(real);
  const record = cachePath(options.env, 'versions', `${name}-${fingerprint([real, mtimeMs, size])}`);
  if (existsSync(record)) return readFileSync(record, 'utf8');
  const { probeVersion } = await import('./probe.js');
  return probeVersion(name, path, record, options);
}
