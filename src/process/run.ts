import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import type { Emit } from '../events.js';
import { endWithUs } from './end-with-us.js';
import { masker } from './mask.js';
import { shellLine } from './quote.js';
import { errnoOf } from './read-file.js';
import { startFailure } from './start-failure.js';
import { terminate } from './terminate.js';
import { sleep, withScope } from './wait.js';

export { type Started, start } from './start.js';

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

interface Child {
  pid: number | undefined;
  outputs: (Readable | null)[];
  /** Never rejects. `code` is the system's reason, if it did not start. */
  ending: Promise<{
    exitCode?: number | null;
    signal?: string | null;
    code?: string;
    stdout: string;
    stderr: string;
  }>;
}

// A list of thousands of pods is far over execa's default; this is near the longest string that V8 holds.
const MAX_OUTPUT_CHARACTERS = 500_000_000;

/** Runs a program to its end, whatever its exit code. Rejects only if it cannot start, or on abort. */
export async function run(command: string[], options: RunOptions): Promise<RunResult> {
  options.signal?.throwIfAborted();
  const [program = '', ...args] = command;
  let child: Child | undefined;
  const forget = endWithUs(() => child?.pid && (options.passthrough ? child.pid : -child.pid));
  try {
    child = options.passthrough ? attached(program, args, options) : await captured(program, args, options);
    if (child.pid === undefined) throw startFailure(program, options.cwd, (await child.ending).code);
    return await supervise(command, child.pid, child, options);
  } finally {
    forget();
  }
}

async function supervise(
  command: string[],
  pid: number,
  { outputs, ending }: Child,
  options: RunOptions,
): Promise<RunResult> {
  const { signal, emit, timeoutMs, secrets = [], onOutput } = options;
  const mask = masker(secrets);
  const shown = shellLine(command.map(mask));
  const began = performance.now();
  for (const stream of onOutput ? outputs : []) {
    stream?.on('data', (chunk) => onOutput?.(mask(String(chunk))));
  }

  let ended = false;
  emit?.({ type: 'command-start', command: shown });
  const timedOut = await withScope(signal, async (scope) => {
    const exit = ending.then(() => {
      ended = true;
      return false;
    });
    return Promise.race([exit, sleep(timeoutMs ?? Number.POSITIVE_INFINITY, scope.signal).then(() => true)]);
  }).catch(() => false);
  if (!ended) {
    await terminate(pid);
    // A descendant that got away may still hold the pipes.
    await Promise.race([ending, sleep(100)]);
    for (const stream of outputs) stream?.destroy();
  }
  const result = await ending;

  const exitCode = result.exitCode ?? null;
  emit?.({ type: 'command-end', command: shown, exitCode, seconds: (performance.now() - began) / 1000 });
  signal?.throwIfAborted();
  return {
    command: shown,
    exitCode: timedOut ? null : exitCode,
    ...(result.signal && { signal: result.signal }),
    timedOut,
    stdout: result.stdout,
    stderr: mask(result.stderr),
  };
}

/** In a group of its own, which leaves Ctrl-C for us to handle. */
async function captured(
  program: string,
  args: string[],
  { env, cwd, input, signal }: RunOptions,
): Promise<Child> {
  const { execa } = await import('execa');
  signal?.throwIfAborted();
  const child = execa(program, args, {
    env,
    cwd,
    extendEnv: false,
    reject: false,
    detached: true,
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_CHARACTERS,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
  });
  const ending = child.then(({ exitCode, signal, code, shortMessage, stdout = '', stderr = '' }) => {
    return { exitCode, signal, code: code ?? shortMessage, stdout, stderr };
  });
  return { pid: child.pid, outputs: [child.stdout, child.stderr], ending };
}

/** In our group, to keep the terminal. It does without execa, whose loading would delay every `gketest kubectl`. */
function attached(program: string, args: string[], { env, cwd, input, keepStderr }: RunOptions): Child {
  const child = spawn(program, args, {
    env,
    cwd,
    stdio: [input === undefined ? 'inherit' : 'pipe', 'inherit', keepStderr ? 'pipe' : 'inherit'],
  });
  // A program need not read all of its input.
  child.stdin?.on('error', () => {}).end(input);
  const kept: Buffer[] = [];
  child.stderr?.on('data', (chunk: Buffer) => {
    kept.push(chunk);
    process.stderr.write(chunk);
  });
  const ending: Child['ending'] = new Promise((resolve) => {
    child.on('error', (error) => resolve({ code: errnoOf(error), stdout: '', stderr: '' }));
    child.on('close', (exitCode, signal) => {
      resolve({ exitCode, signal, stdout: '', stderr: Buffer.concat(kept).toString() });
    });
  });
  return { pid: child.pid, outputs: [child.stderr], ending };
}
