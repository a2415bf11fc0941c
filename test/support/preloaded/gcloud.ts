// Most of a gcloud call is Python loading modules. Tests load them once, and fork that process for each call.
import { once } from 'node:events';
import { delimiter } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../../src/package-files.js';
import { ensureTools } from '../../../src/sandbox/tools/ensure.js';
import { loopbackEnv, PRELOADED } from '../loopback.js';
import { makeScratch, removeScratch } from '../scratch.js';

/** From now on, `loopbackEnv` leads to it, here and in processes started from here. Gives what ends it. */
export async function preloadGcloud(): Promise<() => Promise<void>> {
  const folder = makeScratch();
  const env = loopbackEnv(folder);
  const { binFolder } = await ensureTools(['gcloud'], { env, emit: () => {} });
  const server = execa('gcloud', [folder], {
    cwd: packageFile('test', 'support', 'preloaded'),
    env: { ...env, PATH: `${binFolder}${delimiter}${env.PATH}`, CLOUDSDK_PYTHON_ARGS: '-S server.py' },
    extendEnv: false,
  });
  await Promise.race([once(server.stdout, 'data'), server]);
  process.env[PRELOADED] = folder;
  return async () => {
    withInstalledGcloud();
    server.stdin.end();
    await server;
    await removeScratch(folder);
  };
}

/** For the rest of a test file, each call starts gcloud as users have it. */
export function withInstalledGcloud(): void {
  delete process.env[PRELOADED];
}
