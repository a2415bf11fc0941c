// What the main step leaves for the post step. Later steps may change the job's variables, but not this.
import type { Options } from '../library/options.js';
import { record } from './runner.js';

interface Claim {
  name: string;
  /** The `gketest-run` label, which tells the job's cluster from a namesake. */
  runId: string;
  where: Pick<Options, 'project' | 'sandbox' | 'gcloudTrack'>;
  home: string;
  keepOnFailure: boolean;
  diagnostics: string;
}

/** How the deploy ended. There is none if it was cancelled or killed. */
type Ending = 'ready' | 'failed';

export type State = Claim & { ending: Ending | undefined };

/** Called before the create leaves. */
export function saveClaim(claim: Claim): void {
  record('STATE', { claim: JSON.stringify(claim) });
}

export function saveEnding(ending: Ending): void {
  record('STATE', { ending });
}

export function readState(env: NodeJS.ProcessEnv): State {
  return { ...(JSON.parse(env.STATE_claim ?? '') as Claim), ending: env.STATE_ending as Ending | undefined };
}
