import PQueue from 'p-queue';
import { GketestError } from '../errors.js';
import { type Progress, step as reportStep } from '../events.js';
import { carryOut } from '../gcloud/change.js';
import type { Place } from '../gcloud/clusters.js';
import { deadlineMs, type Session } from '../model/session.js';
import { type Phase, type Step, stepsOf } from '../plan/step.js';
import { replaceFile } from '../process/replace-file.js';
import { gate, sideBySide, sleep, withDeadline } from '../process/wait.js';

export interface Execution {
  place: Place;
  phases: Phase[];
  /** Observes and plans again, so that a step which met a busy cluster or lost its reply looks before it resends. */
  replan(session: Session): Promise<{ phases: Phase[] }>;
  /** False to return once GKE has accepted each step. */
  wait?: boolean | undefined;
  /** Told when GKE has, or may have, accepted a step. */
  onAccepted?: ((step: Step) => void) | undefined;
  /** What follows the step waits for the promise that this may return. */
  onDone?: ((step: Step, seconds: number) => unknown) | undefined;
}

/** GKE refuses more operations than this at once in a cluster, and gcloud then retries for half a minute. */
const OPERATIONS_AT_ONCE = 5;
const HEAD_START_MS = 3000;
const BASE_MINUTES = 90;
/** GKE respects a disruption budget for an hour, and then takes about ten minutes to replace the node. */
const MINUTES_PER_NODE = 75;

/** Runs phases one after another, and the sequences of each side by side. */
export async function execute(session: Session, execution: Execution): Promise<void> {
  const slots = new PQueue({ concurrency: OPERATIONS_AT_ONCE });
  let changed = false;
  const runSequence = async (sequence: Step[], signal: AbortSignal, accepted: () => void): Promise<void> => {
    let owed: Step | undefined;
    try {
      for (const [index, step] of sequence.entries()) {
        const onAccepted = (): void => {
          changed = true;
          if (sequence[index + 1]?.ifUndone) owed = sequence[index + 1];
          accepted();
          execution.onAccepted?.(step);
        };
        await slots.add(() => {
          // A pool that was deleted to be replaced is made again, whatever has failed beside it.
          if (!step.ifUndone) signal.throwIfAborted();
          const own = step.inseparable ? session.interruption : signal;
          return runStep({ ...session, signal: own }, { ...execution, onAccepted }, step);
        });
        if (owed === step) owed = undefined;
      }
    } finally {
      if (owed?.ifUndone) session.emit({ type: 'warning', message: owed.ifUndone });
    }
  };
  const runPhase = (phase: Phase): Promise<unknown> => {
    // A sequence with fewer nodes than the first has time to spare, so its gcloud leaves the processor to that one's.
    const firstAccepted = gate();
    const hasSlack = ([step]: Step[]): boolean =>
      (step?.nodes ?? Number.POSITIVE_INFINITY) < (phase[0]?.[0]?.nodes ?? 0);
    const tasks = phase.map((sequence) => async (signal: AbortSignal) => {
      if (hasSlack(sequence)) await Promise.race([firstAccepted.opened, sleep(HEAD_START_MS, signal)]);
      await runSequence(sequence, signal, firstAccepted.open);
    });
    return sideBySide(session.signal, tasks);
  };
  try {
    for (const phase of execution.phases) await runPhase(phase);
  } catch (error) {
    // `bad-input` promises that nothing was changed.
    if (!changed || !(error instanceof GketestError) || error.code !== 'bad-input') throw error;
    throw new GketestError('failed', error.message, { hint: error.hint, cause: error });
  }
}

async function runStep(session: Session, execution: Execution, step: Step): Promise<void> {
  const { place, replan, wait } = execution;
  const started = performance.now();
  const deadline = {
    timeoutMs: deadlineMs(session, BASE_MINUTES + MINUTES_PER_NODE * (step.nodes ?? 0)),
    signal: session.signal,
    waitingFor: (): string => `this step: ${step.description}`,
  };
  const send = (signal: AbortSignal, progress: Progress): Promise<void> =>
    carryOut(
      { gcloud: session.gcloud, signal, progress },
      {
        location: place.location,
        command: prepared(step),
        secrets: step.secrets,
        operation: { cluster: place.name, pool: step.pool, types: step.operationTypes },
        wait,
        onAccepted: () => execution.onAccepted?.(step),
        reconsider: async () => {
          const fresh = stepsOf(await replan({ ...session, signal })).find(({ id }) => id === step.id);
          // A replacement's size was read from a pool that is gone by now.
          return fresh && prepared(step.inseparable ? step : fresh);
        },
      },
    );
  await reportStep(session.emit, step.description, (progress) =>
    withDeadline(deadline, (signal) => send(signal, progress)),
  );
  await execution.onDone?.(step, (performance.now() - started) / 1000);
}

function prepared({ command, files = {} }: Step): string[] {
  for (const [path, content] of Object.entries(files)) replaceFile(path, content);
  return command;
}
