import { resolve } from 'node:path';
import type { Emit } from '../events.js';
import { type Daemon, findDaemon, sandboxHome } from './daemon/record.js';
import { DEFAULT_ACCOUNT, loginVariables, sandboxEnvironment } from './environment.js';
import { ensureTools, SANDBOX_TOOLS } from './tools/ensure.js';

export interface SandboxRequest {
  env: NodeJS.ProcessEnv;
  /** GKETEST_HOME. */
  home: string;
  emit: Emit;
  signal?: AbortSignal | undefined;
}

export interface SandboxConnection {
  /** The whole environment for gcloud, kubectl and helm. */
  env: NodeJS.ProcessEnv;
  /** The part of it that a kubeconfig's credential helper needs. */
  credentialEnv: Record<string, string>;
  /** Where files about sandbox clusters go, apart from those about real ones. */
  home: string;
  daemon: Daemon;
}

/** Finds the sandbox of this GKETEST_HOME, starting it if need be. */
export async function connectSandbox(request: SandboxRequest): Promise<SandboxConnection> {
  const { emit, signal } = request;
  const home = resolve(request.home);
  const { paths, binFolder } = await ensureTools(SANDBOX_TOOLS, { env: request.env, emit, signal });
  const daemon =
    findDaemon(home) ??
    (await (
      await import('./daemon/launch.js')
    ).launchDaemon({ home, env: request.env, programs: paths, signal }));
  const credentialEnv = loginVariables(daemon, request.env.GKETEST_SANDBOX_ACCOUNT || DEFAULT_ACCOUNT);
  const env = sandboxEnvironment(request.env, credentialEnv, binFolder, daemon);
  return { env, credentialEnv, home: sandboxHome(home), daemon };
}
