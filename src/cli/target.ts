import { boundsOf, loadTarget, type TargetKeys } from '../config/target.js';
import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import type { Command } from '../library/handle.js';
import type { Options } from '../library/options.js';
import { readConfig } from './config-options.js';
import { locationOf } from './options.js';
import { showPlan } from './render/plan.js';
import type { CliSession } from './session.js';

/** The cluster that the files, the environment and the arguments point to. */
export async function readTarget(
  { flags, env, emit }: Pick<CliSession, 'flags' | 'env' | 'emit'>,
  name?: string,
  { nameless = false } = {},
): Promise<TargetKeys> {
  const overrides = { name, project: flags.project, location: locationOf(flags) };
  return loadTarget({ files: flags.file, overrides, nameless, env, emit });
}

/** The same for a command that is about no one cluster. */
export function readScope(session: CliSession): Promise<TargetKeys> {
  return readTarget(session, undefined, { nameless: true });
}

export function nameOf({ name }: TargetKeys): string {
  if (name !== undefined) return name;
  throw new GketestError('bad-input', 'No cluster is named.', {
    hint: 'Give its name, set GKETEST_CLUSTER, or put `name` in the config. gketest list shows the clusters.',
  });
}

/** What every call of the library gets. From here on, a signal lets the library wind up and report. */
export function libraryOptions(session: CliSession, target: TargetKeys = {}): Options {
  const { flags, env, emit, signal } = session;
  return {
    project: target.project,
    location: [target.location ?? []].flat().join(',') || undefined,
    gcloudTrack: target.gcloudTrack,
    sandbox: flags.sandbox,
    timeout: flags.timeout,
    force: flags.force,
    dryRun: flags.dryRun,
    // The target has already weighed these against the arguments.
    env: { ...env, GKETEST_CLUSTER: undefined, GKETEST_LOCATION: undefined },
    signal,
    onEvent: emit,
  };
}

/** The kubeconfig that a command with `kubeconfigOptions` may edit, if any. */
export async function userKubeconfig({ flags, env }: CliSession): Promise<string | undefined> {
  if (flags.mergeKubeconfig === false) return undefined;
  const { userKubeconfigPath } = await import('../kube/credentials.js');
  return userKubeconfigPath(env, flags.kubeconfig);
}

/** Runs a command on what the target names, and shows its result, or with --dry-run its plan. */
export async function perform<T extends object>(
  session: CliSession,
  target: TargetKeys,
  command: Command<T>,
  text: (result: T) => string,
): Promise<void> {
  const name = nameOf(target);
  const { Handle } = await import('../library/handle.js');
  const handle = await Handle.named(name, libraryOptions(session, target));
  if (session.flags.dryRun) return showPlan(session, await handle.rehearse({}, command));
  const result = await handle.perform({}, command);
  session.result(result, text(result));
}

/** For a command that holds the cluster to a config, but only to one that was given with -f. */
export async function readTargetAndConfig(
  session: CliSession,
  name?: string,
): Promise<{ target: TargetKeys; config?: Config }> {
  const config = session.flags.file && (await readConfig(session, name));
  return {
    target: config ? { ...config, location: boundsOf(config) } : await readTarget(session, name),
    config,
  };
}
