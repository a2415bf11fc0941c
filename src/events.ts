import { toGketestError } from './errors.js';

/** What is waited for. Where waits overlap, the time counts for the first of these. */
export type WaitedOn = 'gke' | 'nodes' | 'addons';

/** What the library reports while it works. Commands in events have their secrets masked. */
export type GketestEvent = {
  /** The cluster that this is about, where one call works on several. */
  cluster?: string;
} & (
  | { type: 'step-start'; id: number; description: string }
  | { type: 'step-progress'; id: number; detail: string }
  | {
      type: 'step-end';
      id: number;
      description: string;
      outcome: 'done' | 'failed';
      /** The step did not finish because the call was cancelled. Its outcome is `failed`. */
      interrupted?: true;
      seconds: number;
    }
  | { type: 'note'; message: string }
  | { type: 'warning'; message: string }
  | { type: 'command-start'; command: string }
  | { type: 'command-end'; command: string; exitCode: number | null; seconds: number }
  /** A span, in epoch milliseconds, spent waiting on something other than gketest. Spans may overlap. */
  | { type: 'waited'; on: WaitedOn; from: number; to: number }
);

export type Emit = (event: GketestEvent) => void;

/** Says what a step is waiting for now. */
export type Progress = (detail: string) => void;

let lastStepId = 0;

/** Marks each event as being about `cluster`. */
export function about(cluster: string, emit: Emit): Emit {
  return (event) => emit({ cluster, ...event });
}

/** Counts the time of `work` as GKE's, the nodes' or the add-ons', not gketest's. */
export async function waitingOn<T>(emit: Emit, on: WaitedOn, work: () => Promise<T>): Promise<T> {
  const from = Date.now();
  try {
    return await work();
  } finally {
    emit({ type: 'waited', on, from, to: Date.now() });
  }
}

/** Reports `work` as one step, from its start to its outcome. */
export async function step<T>(
  emit: Emit,
  description: string,
  work: (progress: Progress) => Promise<T>,
): Promise<T> {
  const id = ++lastStepId;
  const started = performance.now();
  const end = (how: { outcome: 'done' | 'failed'; interrupted?: true }): void =>
    emit({ type: 'step-end', id, description, ...how, seconds: (performance.now() - started) / 1000 });
  let lastDetail: string | undefined;
  emit({ type: 'step-start', id, description });
  let result: T;
  try {
    result = await work((detail) => {
      if (detail !== lastDetail) emit({ type: 'step-progress', id, detail });
      lastDetail = detail;
    });
  } catch (error) {
    end({ outcome: 'failed', ...(toGketestError(error).code === 'interrupted' && { interrupted: true }) });
    throw error;
  }
  end({ outcome: 'done' });
  return result;
}
