import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { execa, type Options } from 'execa';
import type { Emit } from '../events.js';
import { endWithUs } from './end-with-us.js';
import { shellLine } from './quote.js';
import { startFailure } from './start-failure.js';
import { terminate } from './terminate.js';
import { sleep, withScope } from './wait.js';

export interface RunOptions {
  /** The whole environment: nothing else is inherited. */
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal | undefined;
  emit?: Emit | undefined;
  timeoutMs?: number | undefined;
  input?: string | undefined;
  cwd?: string | undefined;
  /** Masked in the command that is shown, and in stderr. */
  secrets?: string[] | undefined;
  /** The program shares our terminal, input and output. */
  passthrough?: boolean | undefined;
  /** With `passthrough`, also keeps a copy of stderr, which is then a pipe. */
  keepStderr?: boolean | undefined;
  /** Gets stdout and stderr as they come. */
  onOutput?: ((text: string) => void) | undefined;
}

export interface RunResult {
  /** Masked, and ready to paste. */
  command: string;
  exitCode: number | null;
  signal?: string;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

const PLAIN = { extendEnv: false, reject: false, cleanup: false } as const;

// A list of thousands of pods is far over execa's default; this is near the longest string that V8 holds.
const MAX_OUTPUT_CHARACTERS = 500_000_000;

/** Runs a program to its end, whatever its exit code. Rejects only if it cannot start, or on abort. */
export async function run(command: string[], options: RunOptions): Promise<RunResult> {
  const { env, signal, emit, timeoutMs, cwd, secrets = [], passthrough, onOutput } = options;
  signal?.throwIfAborted();
  const [program = '', ...args] = command;
  const shown = shellLine(command.map((word) => mask(word, secrets)));
  const began = performance.now();
  const child = execa(program, args, {
    env,
    cwd,
    ...PLAIN,
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_CHARACTERS,
    // A group of its own keeps Ctrl-C for us to handle, but would cut a program off from the terminal.
    detached: !passthrough,
    ...streams(options),
  });
  const { pid } = child;
  if (pid === undefined) {
    const { code, shortMessage } = await child;
    throw startFailure(program, cwd, code ?? shortMessage);
  }
  const forget = endWithUs(passthrough ? pid : -pid);
  for (const stream of onOutput ? [child.stdout, child.stderr] : []) {
    stream?.on('data', (chunk) => onOutput?.(mask(String(chunk), secrets)));
  }

  let ended = false;
  const timedOut = await withScope(signal, async (scope) => {
    emit?.({ type: 'command-start', command: shown });
    const exit = child.then(() => {
      ended = true;
      return false;
    });
    return Promise.race([exit, sleep(timeoutMs ?? Number.POSITIVE_INFINITY, scope.signal).then(() => true)]);
  }).catch(() => false);
  if (!ended) {
    await terminate(pid);
    // A descendant that got away may still hold the pipes.
    await Promise.race([child, sleep(100)]);
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  }
  const result = await child;
  forget();

  const exitCode = result.exitCode ?? null;
  emit?.({ type: 'command-end', command: shown, exitCode, seconds: (performance.now() - began) / 1000 });
  signal?.throwIfAborted();
  return {
    command: shown,
    exitCode: timedOut ? null : exitCode,
    ...(result.signal && { signal: result.signal }),
    timedOut,
    stdout: String(result.stdout ?? ''),
    stderr: mask(String(result.stderr ?? ''), secrets),
  };
}

function streams({ input, passthrough, keepStderr }: RunOptions): Options {
  const stdin: Options = input === undefined ? { stdin: passthrough ? 'inherit' : 'ignore' } : { input };
  if (!passthrough) return stdin;
  return { ...stdin, stdout: 'inherit', stderr: keepStderr ? ['pipe', 'inherit'] : 'inherit' };
}

function mask(text: string, secrets: string[]): string {
  const longestFirst = secrets.filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
}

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
  const log = logFile === undefined ? undefined : openSync(logFile, 'a', 0o600);
  // execa's types know only the lowest descriptors.
  const output = (log ?? 'ignore') as 'ignore';
  const stdio = [stdin ?? 'ignore', output, output] as const;
  const child = execa(program, args, { env, cwd, ...PLAIN, detached, stdio });
  if (log !== undefined) closeSync(log);
  const { pid } = child;
  if (pid === undefined) throw startFailure(program, cwd, 'ENOENT');
  if (detached) {
    child.unref();
    (child.stdin as Socket | null)?.unref();
  }
  const exited = child.then(({ exitCode }) => exitCode ?? null);
  if (!detached) void exited.then(endWithUs(pid));
  const stop = async (signal?: NodeJS.Signals): Promise<void> => {
    child.ref();
    if (child.exitCode === null && child.signalCode === null) await terminate(pid, signal);
    await exited;
  };
  return { pid, ...(child.stdin && { stdin: child.stdin }), exited, stop };
}
