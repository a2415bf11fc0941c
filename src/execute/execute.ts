import { GketestError, toGketestError } from '../errors.js';
import { step as report } from '../events.js';
import type { Findings } from '../model/findings.js';
import type { Session } from '../model/session.js';
import type { Plan, Step } from '../plan/step.js';
import { gate, sideBySide, sleep } from '../process/wait.js';
import type { Fate, Fates, Stage, Turn } from './runner.js';
import { runStep } from './runners.js';

export interface Execution {
  /** Observes and plans again, so that a step which met a busy cluster or lost its reply looks before it resends. */
  replan?(session: Session): Promise<Plan>;
  /** Filled in as the steps go, so that it can be read after a failure too. */
  fates?: Fates | undefined;
  /** Told whenever GKE has accepted a step. */
  onAccepted?: (() => void) | undefined;
  /** Updated with what the steps read. */
  findings?: Partial<Findings>;
}

export function mayHaveHappened({ step, stage }: Fate): boolean {
  return step.command !== undefined && stage !== 'unsent' && stage !== 'refused';
}

/** Runs each step as soon as those before it allow. The first failure stops the rest. A dry run ends here. */
export async function execute(session: Session, plan: Plan, execution: Execution = {}): Promise<Fates> {
  const { replan, fates = new Map<string, Fate>(), findings = {} } = execution;
  for (const message of plan.notes ?? []) session.emit({ type: 'note', message });
  for (const message of plan.warnings ?? []) session.emit({ type: 'warning', message });
  session.rehearsal?.push(...plan.steps);
  if (session.rehearsal) return fates;

  const entries = plan.steps.map((step) => {
    const fate: Fate = { step, stage: 'unsent', seconds: 0 };
    fates.set(step.id, fate);
    return { step, fate, accepted: gate(), done: gate() };
  });
  const byId = new Map(entries.map((entry) => [entry.step.id, entry]));
  /** False if the step has ended short of that stage. */
  const reaches = async (id: string, stage: 'accepted' | 'done'): Promise<boolean> => {
    const entry = byId.get(id);
    await entry?.[stage].opened;
    if (!entry || [stage, 'done'].includes(entry.fate.stage)) return true;
    return entry.fate.error !== undefined && entry.step.optional === true;
  };

  const take = async (
    { step, fate, accepted, done }: (typeof entries)[number],
    signal: AbortSignal,
  ): Promise<void> => {
    const { after = [], afterAccepted = [], ifUndone } = step;
    const turn: Turn = {
      session: { ...session, signal: step.inseparable ? session.interruption : signal },
      findings,
      report: async (work) => {
        const started = performance.now();
        return report(session.emit, step.description, work).finally(() => {
          fate.seconds = (performance.now() - started) / 1000;
        });
      },
      reached: (stage: Stage) => {
        fate.stage = stage;
        if (stage !== 'accepted') return;
        accepted.open();
        execution.onAccepted?.();
      },
      reconsider: async (inner): Promise<Step | undefined> =>
        replan ? (await replan(inner)).steps.find(({ id }) => id === step.id) : step,
      until: async (ids) => {
        const outcomes = await Promise.all(ids.map((id) => reaches(id, 'done')));
        if (outcomes.includes(false)) await sleep(Number.POSITIVE_INFINITY, signal);
      },
    };
    try {
      const gates = [
        ...after.map((id) => reaches(id, 'done')),
        ...afterAccepted.map((id) => reaches(id, 'accepted')),
      ];
      if ((await Promise.all(gates)).includes(false)) return;
      if (!ifUndone) signal.throwIfAborted();
      fate.stage = 'sent';
      await runStep(turn, step);
      fate.stage = 'done';
    } catch (error) {
      if (signal.aborted) throw error;
      fate.error = toGketestError(error);
      if (!step.optional) throw error;
    } finally {
      accepted.open();
      done.open();
      const isOwed = after.flatMap((id) => byId.get(id)?.fate ?? []).every(mayHaveHappened);
      if (ifUndone && isOwed && fate.stage !== 'done') session.emit({ type: 'warning', message: ifUndone });
    }
  };
  try {
    await sideBySide(
      session.signal,
      entries.map((entry) => (signal: AbortSignal) => take(entry, signal)),
    );
    return fates;
  } catch (error) {
    // `bad-input` promises that nothing was changed.
    const changed = [...fates.values()].some(mayHaveHappened);
    if (!changed || !(error instanceof GketestError) || error.code !== 'bad-input') throw error;
    throw new GketestError('failed', error.message, { hint: error.hint, cause: error });
  }
}
