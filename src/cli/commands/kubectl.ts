import { type Command, Option } from 'commander';
import { parseDuration } from '../../config/duration.js';
import { toGketestError } from '../../errors.js';
import type { RunResult } from '../../process/run.js';
import { defineCommand } from '../define-command.js';
import { exitCodeFor, exitCodeOf } from '../exit-codes.js';
import { type Flags, targetOptions } from '../options.js';
import type { CliSession } from '../session.js';
import { libraryOptions, nameOf, readTarget } from '../target.js';

interface KubectlFlags extends Flags {
  queue: boolean;
}

async function call(session: CliSession<KubectlFlags>, name?: string): Promise<RunResult> {
  const { queue, timeout } = session.flags;
  const timeoutMs = timeout === undefined ? undefined : parseDuration(timeout);
  const [target, { cachedKube }] = await Promise.all([
    // No note about an altered name: the output is kubectl's alone.
    readTarget({ flags: session.flags, env: session.env, emit: () => {} }, name),
    import('../../library/cached-kube.js'),
  ]);
  // Asking GKE costs a second, so that is left for a cluster of which this machine knows nothing.
  const kube = await cachedKube(nameOf(target), libraryOptions(session, target));
  const options = { passthrough: true, queue };
  if (kube)
    return kube.userCall('kubectl', session.passed, { ...options, timeoutMs, signal: session.signal });
  const { GkeCluster } = await import('../../library/gke-cluster.js');
  const cluster = await GkeCluster.attach(nameOf(target), libraryOptions(session, target));
  return cluster.kubectl(session.passed, { ...options, reject: false });
}

async function kubectl(session: CliSession<KubectlFlags>, name?: string): Promise<void> {
  try {
    session.exitCode = exitCodeOf(await call(session, name));
  } catch (error) {
    if (toGketestError(error).code !== 'interrupted') throw error;
    session.exitCode = exitCodeFor('interrupted', session.interruptedBy);
  }
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'kubectl [name]',
    passes: 'arguments',
    summary: 'run kubectl against a cluster, through the queue',
    description:
      'Run kubectl against a cluster. Calls are paced, and held while gketest changes the cluster, ' +
      'across all processes on this machine. Input, output and exit code pass through.',
    examples: [
      'gketest kubectl e2e -- get nodes -o wide',
      'gketest kubectl e2e --timeout 5m -- apply -f - < app.yaml',
    ],
    options: [
      new Option('--no-queue', 'start at once, even while the cluster is changing'),
      ...targetOptions(),
    ],
    unobtrusive: true,
    action: kubectl,
  });
}
