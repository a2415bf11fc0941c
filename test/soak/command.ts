// Runs one gketest command as CI would, perhaps kills it, and judges how it ended.
import { isAlive } from '../../src/process/liveness.js';
import { livingProcesses, type ProcessEntry } from '../../src/process/process-table.js';
import { poll } from '../../src/process/wait.js';
import type { TestSandbox } from '../support/sandbox.js';
import type { Kill } from './scenario.js';

export interface Ending {
  /** Undefined if a signal ended it. */
  exitCode: number | undefined;
  killed: boolean;
  stdout: string;
  stderr: string;
  violations: string[];
}

const HANG_MS = 10 * 60_000;
const EXIT_CODES = [0, 1, 2, 10, 11, 12, 13, 14, 15, 130, 143];
const STACK_TRACE = /^\s+at .*:\d+:\d+\)?$/m;

/** Resolves once the command has ended, and after a kill also all that it left running. */
export async function runCommand(
  sandbox: TestSandbox,
  args: string[],
  { kill, hangMs = HANG_MS }: { kill?: Kill | undefined; hangMs?: number } = {},
): Promise<Ending> {
  const child = sandbox.gketest(['--verbose', ...args]);
  const violations: string[] = [];
  let survivors: ProcessEntry[] | undefined;
  const end = (signal: NodeJS.Signals): void => {
    // Frozen, it cannot start a process between the count and the signal.
    if (!child.kill('SIGSTOP')) return;
    survivors = descendantsOf(child.pid, livingProcesses());
    child.kill(signal);
    child.kill('SIGCONT');
  };
  const hang = (): void => {
    violations.push('hung');
    end('SIGKILL');
  };
  const timers = [setTimeout(hang, hangMs)];
  let lines = 0;
  child.stderr.on('data', (chunk) => {
    lines += String(chunk).split('\n').length - 1;
    if (kill && lines >= kill.afterLines && timers.length === 1)
      timers.push(setTimeout(end, kill.delayMs, kill.signal));
  });
  const { exitCode, stdout, stderr } = await child;
  for (const timer of timers) clearTimeout(timer);
  await poll({ what: 'the processes that it left', timeoutMs: hangMs, maxIntervalMs: 500 }, async () => {
    return (
      survivors
        ?.filter(isAlive)
        .map(({ pid }) => pid)
        .join(', ') || undefined
    );
  }).catch((error: Error) => violations.push(error.message));
  const killed = survivors !== undefined;
  if (STACK_TRACE.test(`${stdout}\n${stderr}`)) violations.push('printed a stack trace');
  if (exitCode === undefined ? !killed : !EXIT_CODES.includes(exitCode))
    violations.push(`ended with code ${exitCode}`);
  return { exitCode, killed, stdout, stderr, violations: violations.map((text) => `${args[0]}: ${text}`) };
}

function descendantsOf(pid: number | undefined, table: ProcessEntry[]): ProcessEntry[] {
  return table
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendantsOf(child.pid, table)]);
}
