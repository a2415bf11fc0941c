/** What the library reports while it works. Commands in events have their secrets masked. */
export type GketestEvent =
  | { type: 'step-start'; id: number; description: string }
  | { type: 'step-progress'; id: number; detail: string }
  | { type: 'step-end'; id: number; description: string; outcome: 'done' | 'failed'; seconds: number }
  | { type: 'note'; message: string }
  | { type: 'warning'; message: string }
  | { type: 'command-start'; command: string }
  | { type: 'command-end'; command: string; exitCode: number | null; seconds: number }
  /** A span, in epoch milliseconds, spent waiting on something other than gketest. Spans may overlap. */
  | { type: 'waited'; on: 'gke' | 'nodes'; from: number; to: number };

export type Emit = (event: GketestEvent) => void;

/** Says what a step is waiting for now. */
export type Progress = (detail: string) => void;

let lastStepId = 0;

/** Counts the time of `work` as GKE's or the nodes', not gketest's. */
export async function waitingOn<T>(emit: Emit, on: 'gke' | 'nodes', work: () => Promise<T>): Promise<T> {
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
  let outcome: 'done' | 'failed' = 'failed';
  let lastDetail: string | undefined;
  emit({ type: 'step-start', id, description });
  try {
    const result = await work((detail) => {
      if (detail !== lastDetail) emit({ type: 'step-progress', id, detail });
      lastDetail = detail;
    });
    outcome = 'done';
    return result;
  } finally {
    emit({ type: 'step-end', id, description, outcome, seconds: (performance.now() - started) / 1000 });
  }
}
