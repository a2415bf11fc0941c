// What the executor and the code for each kind of step know of each other.
import type { GketestError } from '../errors.js';
import type { Progress } from '../events.js';
import type { Findings } from '../model/findings.js';
import type { Session } from '../model/session.js';
import type { Step } from '../plan/step.js';

/** `sent`: it has left, and nothing says whether it was taken. `refused`: the only answers were errors. */
export type Stage = 'unsent' | 'sent' | 'refused' | 'accepted' | 'done';

export interface Fate {
  step: Step;
  stage: Stage;
  seconds: number;
  error?: GketestError;
}

/** By step id. */
export type Fates = Map<string, Fate>;

/** One step's part in an execution. */
export interface Turn {
  session: Session;
  findings: Partial<Findings>;
  /** Shows `work` to the user as this step. */
  report<T>(work: (progress: Progress) => Promise<T>): Promise<T>;
  reached(stage: Stage): void;
  /** Observes and plans again. Gives this step as it is now needed, or nothing if it no longer is. */
  reconsider(session: Session): Promise<Step | undefined>;
  /** Resolves once other steps are done. */
  until(ids: string[]): Promise<void>;
}
