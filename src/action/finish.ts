// The post step: destroys the job's cluster, and no other.
import { join } from 'node:path';
import { destroyedText } from '../cli/render/destroyed.js';
import type { CliSession } from '../cli/session.js';
import { libraryOptions } from '../cli/target.js';
import { messageOf } from '../errors.js';
import { call, openEnvironment } from '../library/environment.js';
import { GkeCluster } from '../library/gke-cluster.js';
import type { Options } from '../library/options.js';
import { commandFor } from '../model/session.js';
import { find } from '../observe/find.js';
import { saveLogs } from '../observe/logs.js';
import { sleep } from '../process/wait.js';
import { printDiagnostics } from './diagnostics.js';
import { input } from './inputs.js';
import { summarise, verbatim } from './runner.js';
import { readState, type State } from './state.js';

/** A gcloud that outlived a killed main step may still deliver the create. */
const LATE_CREATE_PAUSES_MS = [5000, 10_000];

export async function finish(session: CliSession): Promise<void> {
  const state = readState(session.env);
  const { name, runId, where, home, ending } = state;
  const options = { ...libraryOptions(session), ...where };
  options.env = { ...options.env, GKETEST_HOME: home };
  const report = (text: string): void => {
    session.result({}, text);
    summarise(verbatim(text));
  };

  if (input(session.env, 'job-status') === 'failure') {
    const kept = await examine(state, options).catch((error: unknown) => {
      session.emit({ type: 'warning', message: `No diagnostics were saved: ${messageOf(error)}` });
      return [`Any cluster ${name} that this job made is kept until it expires.`];
    });
    if (state.keepOnFailure) return report(kept.join('\n') || `This job has no cluster ${name} to keep.`);
  }

  const destroy = () => GkeCluster.destroy(name, { ...options, runId });
  let result = await destroy();
  for (const pause of ending ? [] : LATE_CREATE_PAUSES_MS) {
    if (result.status === 'absent') result = await sleep(pause, session.signal).then(destroy);
  }
  report(result.status === 'absent' ? `This job has no cluster ${name} to delete.` : destroyedText(result));
}

/** Saves the diagnostics of the job's clusters, and says of each what it means to keep it. */
async function examine({ name, runId, ending, diagnostics }: State, options: Options): Promise<string[]> {
  return call(await openEnvironment(options), {}, async (session) => {
    const { clusters, group } = await find(session, { name, runId });
    // A deploy that failed has saved its own.
    for (const cluster of ending === 'failed' ? [] : clusters) {
      const folder = group ? join(diagnostics, cluster.name) : diagnostics;
      await saveLogs(session, cluster, folder);
    }
    if (ending !== 'failed') printDiagnostics(diagnostics);
    return clusters.map(
      (cluster) =>
        `Cluster ${cluster.name} is kept. Remove it with: ${commandFor(session, 'destroy', cluster)}`,
    );
  });
}
