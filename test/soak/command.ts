// Runs one gketest command as CI would, perhaps kills it, and sees how it ended.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/package-files.js';
import { livingProcesses, type ProcessEntry } from '../../src/process/process-table.js';
import type { TestSandbox } from '../support/sandbox.js';

export interface Kill {
  signal: 'SIGINT' | 'SIGTERM' | 'SIGKILL';
  /** A number of lines, a line, or the end of `during`. Unlike a time, these hold on a slow machine too. */
  after: number | RegExp | 'during';
  delayMs: number;
}

export interface Launch {
  /** Another build's bin/gketest.js. */
  bin?: string | undefined;
  /** Runs on a machine of this name, which has nothing in common with the others but the cloud. */
  machine?: string | undefined;
  kill?: Kill | undefined;
  /** For `run`: its command lasts until this has resolved. */
  during?: ((cluster: string) => Promise<unknown>) | undefined;
  hangMs?: number;
}

export interface Ending {
  /** Undefined if a signal ended it. */
  exitCode: number | undefined;
  killed: boolean;
  stdout: string;
  stderr: string;
  /** What it told its user, without the commands that `--verbose` shows. */
  said: string;
  /** The processes that it may have left running. */
  survivors: ProcessEntry[];
  violations: string[];
}

export const HANG_MS = 10 * 60_000;
const EXIT_CODES = [0, 1, 2, 10, 11, 12, 13, 14, 15, 130, 143];
const STACK_TRACE = /^\s+at .*:\d+:\d+\)?$/m;
const JOB = 'echo "holding $GKETEST_CLUSTER"; until [ -e "$0" ]; do sleep 0.3; done';

function environmentOf({ env, cloudEnv, folder }: TestSandbox, machine?: string): NodeJS.ProcessEnv {
  if (!machine) return { ...env, GKETEST_SANDBOX: '1' };
  const home = join(folder, machine);
  return { ...cloudEnv, GKETEST_HOME: home, KUBECONFIG: `${home}.kubeconfig` };
}

export async function runCommand(sandbox: TestSandbox, args: string[], launch: Launch = {}): Promise<Ending> {
  const { bin = packageFile('bin', 'gketest.js'), kill, during, hangMs = HANG_MS } = launch;
  const release = join(sandbox.folder, randomUUID());
  const volume = args.includes('--quiet') ? [] : ['--verbose'];
  const child = execa(
    process.execPath,
    [bin, ...volume, ...args, ...(during ? ['--', 'sh', '-c', JOB, release] : [])],
    {
      cwd: sandbox.folder,
      env: environmentOf(sandbox, launch.machine),
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
      forceKillAfterDelay: false,
    },
  );
  const violations: string[] = [];
  let descendants: ProcessEntry[] | undefined;
  const end = (signal: NodeJS.Signals): void => {
    // Frozen, it cannot start a process between the count and the signal.
    if (!child.kill('SIGSTOP')) return;
    descendants = descendantsOf(child.pid, livingProcesses());
    child.kill(signal);
    child.kill('SIGCONT');
  };
  const hang = (): void => {
    violations.push('hung');
    end('SIGKILL');
  };
  const timers = [setTimeout(hang, hangMs)];
  const strike = (): void => {
    if (kill && timers.length === 1) timers.push(setTimeout(end, kill.delayMs, kill.signal));
  };
  let printed = '';
  child.stderr.on('data', (chunk) => {
    printed += chunk;
    const { after } = kill ?? {};
    if (after instanceof RegExp ? after.test(printed) : printed.split('\n').length > Number(after)) strike();
  });
  const endJob = (): void => writeFileSync(release, '');
  let job: Promise<unknown> | undefined;
  child.stdout.on('data', (chunk) => {
    const cluster = /^holding (.*)/.exec(String(chunk))?.[1];
    if (!cluster) return;
    job = during?.(cluster)
      .catch((error: unknown) => violations.push(`its job broke off: ${error}`))
      .then(kill?.after === 'during' ? strike : endJob);
  });
  child.once('exit', endJob);
  const { exitCode, stdout, stderr } = await child;
  await job;
  for (const timer of timers) clearTimeout(timer);
  const killed = descendants !== undefined;
  const said = `${stdout}\n${stderr}`.replace(/^.*\$ (gcloud|kubectl|helm) .*$/gm, '');
  const named = [...said.matchAll(/\(pid (\d+)/g)].flatMap(([, pid]) => livingProcesses(Number(pid)));
  if (STACK_TRACE.test(said)) violations.push('printed a stack trace');
  if (exitCode === undefined ? !killed : !EXIT_CODES.includes(exitCode))
    violations.push(`ended with code ${exitCode}`);
  return {
    exitCode,
    killed,
    stdout,
    stderr,
    said,
    survivors: [...(descendants ?? []), ...named],
    violations: violations.map((text) => `${args[0]} ${text}`),
  };
}

function descendantsOf(pid: number | undefined, table: ProcessEntry[]): ProcessEntry[] {
  return table
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendantsOf(child.pid, table)]);
}
