import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { endWithUs } from './end-with-us.js';
import { startFailure } from './start-failure.js';
import { terminate } from './terminate.js';

export interface StartOptions {
  env: NodeJS.ProcessEnv;
  cwd?: string | undefined;
  /** Output is appended here, or else dropped. */
  logFile?: string | undefined;
  /** It may outlive us, and does not keep us alive. */
  detached?: boolean | undefined;
  stdin?: 'pipe' | undefined;
}

export interface Started {
  pid: number;
  stdin?: Writable;
  /** Its exit code; null if a signal ended it. */
  exited: Promise<number | null>;
  /** Ends it and its descendants, by force if they are still there after two seconds. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts a long-lived program. Unless detached, it is ended when we exit. */
export function start(command: string[], { env, cwd, logFile, detached, stdin }: StartOptions): Started {
  const [program = '', ...args] = command;
  const log = logFile === undefined ? 'ignore' : openSync(logFile, 'a', 0o600);
  let pid: number | undefined;
  const forget = endWithUs(() => (detached ? undefined : pid));
  const child = spawn(program, args, { env, cwd, detached, stdio: [stdin ?? 'ignore', log, log] });
  if (log !== 'ignore') closeSync(log);
  // A failure to start shows as a missing pid, and a broken pipe as the program's exit.
  child.on('error', () => {});
  child.stdin?.on('error', () => {});
  pid = child.pid;
  if (detached || pid === undefined) forget();
  if (pid === undefined) throw startFailure(program, cwd, 'ENOENT');
  const exited = new Promise<number | null>((resolve) => child.once('exit', resolve));
  if (detached) {
    child.unref();
    (child.stdin as Socket | null)?.unref();
  } else {
    void exited.then(forget);
  }
  const stop = async (signal?: NodeJS.Signals): Promise<void> => {
    child.ref();
    if (child.exitCode === null && child.signalCode === null) await terminate(pid, signal);
    await exited;
  };
  return { pid, ...(child.stdin && { stdin: child.stdin }), exited, stop };
}
