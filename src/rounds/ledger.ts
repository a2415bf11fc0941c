import { type Execution, execute } from '../execute/execute.js';
import type { Fate, Fates } from '../execute/runner.js';
import type { Leak } from '../model/gc-report.js';
import type { Leftovers } from '../model/reports.js';
import type { Session } from '../model/session.js';
import type { Plan, Step } from '../plan/step.js';
import { shellLine } from '../process/quote.js';

/** Executes plans that clean up, and keeps account of what they removed and what they could not. */
export class Ledger {
  readonly leftovers: Leftovers;
  /** By the id of the step that failed. A later success clears it. */
  readonly leaks = new Map<string, Leak>();
  readonly #tried = new Set<string>();
  readonly #warned = new Set<string>();

  constructor(leftovers: Leftovers = { deleted: [], spared: [] }) {
    this.leftovers = leftovers;
  }

  async execute(session: Session, plan: Plan, execution: Execution = {}): Promise<void> {
    const { fates = new Map() as Fates } = execution;
    try {
      await execute(session, plan, { ...execution, fates });
    } finally {
      for (const fate of fates.values()) this.#enter(session, fate);
    }
  }

  untried(steps: Step[]): Step[] {
    return steps.filter(({ id }) => !this.#tried.has(id));
  }

  #enter({ emit }: Session, { step, stage, error }: Fate): void {
    const { id, optional, description } = step;
    if (stage === 'done' || error) this.#tried.add(id);
    if (stage === 'done') this.leaks.delete(id);
    if (stage === 'done' && step.kind === 'compute' && step.removes)
      this.leftovers.deleted.push(step.removes);
    if (!error) return;
    const warn = (message: string): void => {
      if (!this.#warned.has(message)) emit({ type: 'warning', message: `${message}\n${error.message}` });
      this.#warned.add(message);
    };
    const command = shellLine(step.command ?? []);
    if (step.kind !== 'compute') {
      if (optional) warn('Load balancers may be left behind.');
    } else if (step.unmarked === undefined) {
      this.leaks.set(id, { message: `This could not be done: ${description}\n${error.message}`, command });
    } else if (step.unmarked) warn(`${step.unmarked} until this succeeds: ${command}`);
  }
}
