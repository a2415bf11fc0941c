// Where one seed is played, with the rules that hold for every command. Verdicts come from the sandbox's state.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../../src/process/liveness.js';
import { poll } from '../../src/process/wait.js';
import type { TestSandbox } from '../support/sandbox.js';
import { type Ending, HANG_MS, type Launch, runCommand } from './command.js';
import type { Dice } from './dice.js';
import { type Cluster, type Holdings, NAME, pathOf, Strangers } from './strangers.js';
import { describeFault, type Troubles } from './troubles.js';

/** docs/soak.md says what each means. */
export type Rule = 'harm' | 'leak' | 'false success' | 'failure' | 'usage' | 'crash';

export interface Act extends Troubles, Pick<Launch, 'machine' | 'during'> {
  /** The command line. */
  line: string;
  /** How it must end unless it is killed. Default: with 0 if there are no faults, and otherwise in any way. */
  exits?: number[] | undefined;
  /** When its user wants none of our clusters left. */
  removes?: 'always' | 'on failure' | undefined;
}

export interface Outcome extends Ending {
  /** What was ours as the command ended, before its background process had done anything. */
  left: Holdings;
}

export const CONFIG = `-f ${NAME}.json`;

export class Stage {
  readonly violations: string[] = [];
  readonly transcript: string[] = [];
  /** What was drawn, for the summary and the tally. */
  readonly drawn: { kind: 'trait' | 'fault' | 'kill'; name: string }[] = [];
  readonly strangers: Strangers;

  constructor(
    readonly sandbox: TestSandbox,
    readonly dice: Dice,
    readonly bin?: string,
  ) {
    this.strangers = new Strangers(sandbox);
  }

  note(name: string): void {
    this.drawn.push({ kind: 'trait', name });
  }

  /** Draws whether the seed has a trait. */
  has(name: string, percent: number): boolean {
    const has = this.dice.chance(percent);
    if (has) this.note(name);
    return has;
  }

  /** Draws one of several named choices. */
  oneOf<T>(choices: Record<string, T>): T {
    const name = this.dice.pick(Object.keys(choices));
    this.note(name);
    return choices[name] as T;
  }

  demand(holds: unknown, rule: Rule, otherwise: string): void {
    const violation = `${rule}: ${otherwise}`;
    if (!holds && !this.violations.includes(violation)) this.violations.push(violation);
  }

  /** Writes the file that `CONFIG` names. */
  configure(config: object): void {
    const text = JSON.stringify({ name: NAME, ...config });
    this.transcript.push(`>>> ${NAME}.json: ${text}`);
    writeFileSync(join(this.sandbox.folder, `${NAME}.json`), text);
  }

  async ours(): Promise<Holdings> {
    return this.strangers.others(await this.sandbox.state());
  }

  until(what: string, holds: () => Promise<unknown>): Promise<void> {
    return poll({ what, timeoutMs: HANG_MS, maxIntervalMs: 700 }, async () =>
      (await holds()) ? undefined : 'not yet',
    );
  }

  async arm(faults: Troubles['faults'] = []): Promise<void> {
    for (const fault of faults) {
      this.drawn.push({ kind: 'fault', name: describeFault(fault) });
      this.transcript.push(`>>> fault ${JSON.stringify(fault)}`);
      await this.sandbox.fault(fault);
    }
  }

  /** Runs a command beside others. The caller arms the faults, and waits for what it leaves running. */
  async launch(act: Act): Promise<Outcome> {
    const { line, kill, faults = [], exits = faults.length > 0 ? undefined : [0] } = act;
    const ending = await runCommand(this.sandbox, line.split(' '), { ...act, bin: this.bin });
    const { exitCode, killed, stdout, stderr } = ending;
    if (killed && kill) this.drawn.push({ kind: 'kill', name: kill.signal });
    this.transcript.push(`>>> gketest ${line}`, stderr, stdout);
    this.transcript.push(`<<< exit ${exitCode}${killed ? `, after ${kill?.signal}` : ''}`);
    for (const violation of ending.violations) this.demand(false, 'crash', violation);
    const isExpected = killed || !exits || exits.includes(exitCode ?? -1);
    this.demand(isExpected, exitCode === 2 ? 'usage' : 'failure', `${line} exited ${exitCode}`);
    return { ...ending, left: await this.ours() };
  }

  /** Runs a command under its faults, and resolves once what it has set going is over. */
  async play(act: Act): Promise<Outcome> {
    await this.arm(act.faults);
    const before = await this.ours();
    const outcome = await this.launch(act);
    if (act.removes === 'always' || (act.removes && outcome.exitCode !== 0))
      this.#judgeRemoval(act, outcome, before);
    await this.sandbox.clearFaults();
    await this.outlast(outcome);
    // After a kill, the next command meets the operations that are still running.
    if (!outcome.killed) await this.settle();
    return outcome;
  }

  /** A command that met trouble may fail. Run again in peace, it must succeed. */
  async playUntilDone(act: Act): Promise<Outcome> {
    const outcome = await this.play(act);
    if (outcome.exitCode === 0) return outcome;
    // GKE may go on to fail a create whose deploy was killed. The next deploy only names that cluster.
    if (outcome.killed && act.line.startsWith('deploy')) {
      await this.settle();
      for (const { name, location, status } of (await this.ours()).clusters)
        if (status === 'ERROR') await this.play({ line: `destroy ${name} --location ${location}` });
    }
    return this.play({ line: act.line, removes: act.removes });
  }

  /** Waits for a command's background process, unless that only watches for a create that was never sent. */
  outlast({ survivors }: Ending): Promise<void> {
    return this.until('the processes that it left', async () => {
      const alive = new Set(survivors.filter(isAlive).map(({ pid }) => pid));
      if (alive.size !== 1) return alive.size === 0;
      const { clusters, rules } = await this.ours();
      return clusters.length + rules.length === 0 && this.backgroundLog().includes('may yet be created');
    });
  }

  settle(): Promise<void> {
    return this.until('operations to end', async () =>
      (await this.sandbox.operations()).every(({ status }) => status === 'DONE'),
    );
  }

  backgroundLog(machine = 'state/sandbox'): string {
    const folder = join(this.sandbox.folder, machine, 'reaper');
    try {
      return readdirSync(folder)
        .map((file) => readFileSync(join(folder, file), 'utf8'))
        .join('');
    } catch {
      return '';
    }
  }

  /** Lets the time pass until each of our clusters has expired. */
  async age(): Promise<void> {
    await this.settle();
    for (const cluster of (await this.ours()).clusters) {
      const { resourceLabels, labelFingerprint } = cluster;
      this.demand(Number.isFinite(hoursLeft(cluster)), 'leak', `${cluster.name} never expires`);
      // GKE writes no labels on a broken cluster, so its time cannot be made to pass.
      if (cluster.status === 'ERROR') {
        await this.play({ line: `destroy ${cluster.name} --location ${cluster.location}` });
        continue;
      }
      await this.sandbox.operate('POST', `${pathOf(cluster)}:setResourceLabels`, {
        labelFingerprint,
        resourceLabels: { ...resourceLabels, 'gketest-expires': String(Math.round(Date.now() / 1000) - 60) },
      });
    }
  }

  /** The last resort: whatever has happened, a scheduled gc clears what is left. */
  async collect(): Promise<void> {
    const remains = async (): Promise<{ name: string }[]> => {
      const { clusters, rules } = await this.ours();
      return [...clusters, ...rules];
    };
    await this.age();
    if ((await remains()).length > 0) await this.play({ line: 'gc --disks', removes: 'always' });
    for (const { name } of await remains()) this.demand(false, 'leak', `${name} outlived gc`);
  }

  #judgeRemoval(
    { line, faults = [] }: Act,
    { exitCode, killed, said, left }: Outcome,
    before: Holdings,
  ): void {
    if (killed) return;
    // A command that cannot list clusters exits with the cause, and gc then has no name to give.
    const isBlind = line.startsWith('gc')
      ? exitCode !== 0 && !said.includes(NAME)
      : exitCode === 10 && said.includes(`could not be looked for`);
    // deploy keeps a healthy cluster if only the token source failed it.
    const isKept = line.startsWith('deploy') && faults.some(({ kind }) => kind === 'token-source-away');
    for (const { name, status } of isBlind ? [] : left.clusters) {
      if (status === 'STOPPING' && line.includes('--no-wait')) continue;
      const rule = exitCode === 0 ? 'false success' : 'leak';
      this.demand(exitCode === 15 || isKept, rule, `${line} exited ${exitCode}, and ${name} remains`);
      this.demand(said.includes(`destroy ${name}`), 'leak', `${line} did not say how to remove ${name}`);
    }
    // A rule goes with its cluster. One that had lost its cluster before the command is left to gc.
    const orphansIn = ({ clusters, rules }: Holdings): string[] =>
      rules
        .filter(
          ({ description }) =>
            !clusters.some(({ id, status }) => status !== 'STOPPING' && description.includes(id)),
        )
        .map(({ name }) => name);
    const earlier = line.startsWith('gc') ? [] : orphansIn(before);
    for (const name of isBlind ? [] : orphansIn(left).filter((each) => !earlier.includes(each))) {
      const isSaid =
        exitCode === 15 || /may leave .*firewall rules|Nothing is taken for an orphan/.test(said);
      this.demand(isSaid, 'leak', `${line} exited ${exitCode}, and rule ${name} remains`);
    }
  }
}

export function hoursLeft(cluster: Cluster | undefined): number {
  return (Number(cluster?.resourceLabels?.['gketest-expires']) - Date.now() / 1000) / 3600;
}

export function isUp(cluster: Cluster | undefined): boolean {
  return ['RUNNING', 'RECONCILING', 'DEGRADED'].includes(cluster?.status ?? '');
}
