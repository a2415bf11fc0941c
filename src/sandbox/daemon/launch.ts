import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { GketestError } from '../../errors.js';
import { packageFile } from '../../package-files.js';
import { withFileLock } from '../../process/file-lock.js';
import { start } from '../../process/run.js';
import { poll } from '../../process/wait.js';
import type { KubernetesHostOptions } from '../kubernetes/contract.js';
import { type Daemon, daemonsFolder, findDaemon, logPath, sandboxHome } from './record.js';

export interface Launch {
  home: string;
  env: NodeJS.ProcessEnv;
  programs: KubernetesHostOptions['programs'];
  signal?: AbortSignal | undefined;
}

/** Starts the daemon, unless another process gets there first. */
export async function launchDaemon(launch: Launch): Promise<Daemon> {
  const { home, signal } = launch;
  await mkdir(sandboxHome(home), { recursive: true, mode: 0o700 });
  return underLock(home, signal, () => findDaemon(home) ?? replaceDaemon(launch));
}

/** Removes what a dead daemon left. */
export async function clearStaleState(home: string): Promise<void> {
  if (!existsSync(daemonsFolder(home))) return;
  await underLock(home, undefined, async () => findDaemon(home) ?? removeState(home));
}

function underLock<T>(home: string, signal: Launch['signal'], work: () => T | Promise<T>): Promise<T> {
  return withFileLock(join(sandboxHome(home), 'daemon.lock'), { staleMs: 20_000, signal }, work);
}

/** This also ends a daemon that is starting for a launcher that was killed: it watches its folder. */
function removeState(home: string): Promise<void> {
  return rm(daemonsFolder(home), { recursive: true, force: true, maxRetries: 5 });
}

async function replaceDaemon({ home, env, programs, signal }: Launch): Promise<Daemon> {
  await removeState(home);
  await mkdir(daemonsFolder(home), { mode: 0o700 });
  const folder = await mkdtemp(join(daemonsFolder(home), 'run-'));
  const server = packageFile('dist', 'sandbox-server.js');
  const child = start([process.execPath, server, home, folder, JSON.stringify(programs)], {
    // A caller's NODE_OPTIONS, such as a debugger's or a small heap, are not meant for the daemon.
    env: { ...env, NODE_OPTIONS: '' },
    cwd: '/',
    logFile: logPath(folder),
    detached: true,
  });
  let ended = false;
  void child.exited.then(() => {
    ended = true;
  });
  let daemon: Daemon | undefined;
  const pace = { timeoutMs: 120_000, intervalMs: 20, maxIntervalMs: 40 };
  await poll({ what: 'the sandbox to start', signal, ...pace }, async () => {
    daemon = findDaemon(home);
    return daemon || ended ? undefined : `see ${logPath(folder)}`;
  });
  if (daemon) return daemon;
  const log = await readFile(logPath(folder), 'utf8').catch(() => '');
  throw new GketestError('environment', `The sandbox ended as it started.\n${log.slice(-2000)}`.trim());
}
