import type { GketestEvent } from '../events.js';

/** For one call. */
export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** A duration, such as `45m`. Without it, each wait has a deadline far above what GKE takes. */
  timeout?: string | undefined;
}

/** Given to `deploy` or `attach`, these hold for every later call on that cluster too. */
export interface Options extends CallOptions {
  /** Use the offline sandbox. By default, whether `GKETEST_SANDBOX` is set. */
  sandbox?: boolean | undefined;
  project?: string | undefined;
  /** A zone or region, or several with commas between them. A cluster is looked for only there. */
  location?: string | undefined;
  /** What gcloud, kubectl and helm are given. By default `process.env`. */
  env?: NodeJS.ProcessEnv | undefined;
  onEvent?: ((event: GketestEvent) => void) | undefined;
  /** Allows changing or deleting a cluster that gketest did not make. */
  force?: boolean | undefined;
  gcloudTrack?: 'ga' | 'beta' | undefined;
  /** A kubeconfig to merge the cluster into, and to remove it from. Without it, only a private one is written. */
  userKubeconfig?: string | undefined;
  /** For `attach`: write no kubeconfig, since only plans will be asked for. */
  dryRun?: boolean | undefined;
  /** @deprecated It has no effect. */
  prepareFor?: 'resize' | 'upgrade' | undefined;
}

export interface DeployOptions extends Options {
  /** Allows deleting a pool and creating it again, where a setting needs that. */
  replace?: boolean | undefined;
  /** Deletes the pools that the config does not list. */
  prune?: boolean | undefined;
  /** Makes a cluster that exists expire `ttl` from now, however long it has left. */
  renew?: boolean | undefined;
  /** The cluster is for one job. As in `run`, it must be new and lives 4 hours. `destroy` takes the same id. */
  runId?: string | undefined;
  /** False creates a cluster even if the config has a stock. */
  stock?: boolean | undefined;
  keepOnFailure?: boolean | undefined;
  /** On failure, diagnostics are saved in this folder before anything is deleted. */
  artifacts?: string | undefined;
  /** The command-line arguments that named the config, for the hint after an interruption. */
  resumeArguments?: string[] | undefined;
}

export interface ToolOptions extends CallOptions {
  input?: string | undefined;
  /** Share this process's input and output instead of capturing them. */
  passthrough?: boolean | undefined;
  /** False skips the queue's pace and pauses. */
  queue?: boolean | undefined;
  /** False resolves whatever the exit code. */
  reject?: boolean | undefined;
}
