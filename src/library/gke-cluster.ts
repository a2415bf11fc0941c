import type { CheckResult } from '../addons/health/check.js';
import { addPool, waitUntilReady } from '../commands/add-pool.js';
import { checkHealth } from '../commands/check.js';
import { deploy } from '../commands/deploy.js';
import { destroy, destroyThis } from '../commands/destroy.js';
import { extend } from '../commands/extend.js';
import { writeKubeconfig } from '../commands/kubeconfig.js';
import { writePortableKubeconfig } from '../commands/portable-kubeconfig.js';
import { deleteInstance, replaceNode } from '../commands/replace-node.js';
import { resize } from '../commands/resize.js';
import { status } from '../commands/status.js';
import { upgrade } from '../commands/upgrade.js';
import type { ConfigInput, PoolInput } from '../config/input.js';
import { resolveConfig, resolvePool } from '../config/load.js';
import type { Config } from '../config/types.js';
import type { LogsResult } from '../diagnostics/save.js';
import type { Cluster } from '../gcloud/replies.js';
import { connect, serverOf } from '../model/connect.js';
import { findingsOf } from '../model/findings.js';
import type * as Report from '../model/reports.js';
import type { DestroySettings, PoolSize, ReplaceSettings, UpgradeRequest } from '../model/requests.js';
import type { Session } from '../model/session.js';
import { onCluster } from '../observe/find.js';
import { infoOf, instanceGroupsOf } from '../observe/info.js';
import { saveLogs } from '../observe/logs.js';
import { observe } from '../observe/sizes.js';
import type { Observed } from '../plan/step.js';
import type { RunResult } from '../process/run.js';
import type { Deployment } from '../provision/deployment.js';
import { destroyOwn } from '../rounds/deletion.js';
import { call, type Environment, openEnvironment, rehearse, scratch } from './environment.js';
import { Handle } from './handle.js';
import { openConfig, targetOf } from './inputs.js';
import type { CallOptions, DeployOptions, Options, ToolOptions } from './options.js';
import { pausedCall, toolCall } from './tool-call.js';

type ConfigOption = { config?: ConfigInput | Config | undefined };

/** @internal For GkeGroup, since the constructor is no part of the API. */
export let clusterFor: (environment: Environment, deployment: Deployment, config?: Config) => GkeCluster;

/** A GKE cluster. Leaving an `await using` scope destroys one that `deploy` created, never one that it found. */
export class GkeCluster implements AsyncDisposable {
  readonly name: string;
  readonly project: string;
  readonly location: string;
  /** The path of a kubeconfig that holds this cluster alone. */
  readonly kubeconfig: string;
  readonly context: string;
  readonly #handle: Handle;
  readonly #cluster: Cluster;
  readonly #createdBy: string | undefined;
  /** The cluster's own settings, which added pools take, and the pools that have not been waited for. */
  readonly #pending: Config;
  #info: Report.ClusterInfo;

  static {
    clusterFor = (...args) => new GkeCluster(...args);
  }

  private constructor(environment: Environment, { cluster, info, createdBy }: Deployment, config?: Config) {
    ({
      name: this.name,
      project: this.project,
      location: this.location,
      kubeconfig: this.kubeconfig,
      context: this.context,
    } = info);
    this.#handle = Handle.pinned(environment, cluster);
    this.#cluster = cluster;
    this.#info = info;
    this.#pending = { ...config, pools: {}, addons: undefined };
    this.#createdBy = createdBy;
  }

  /** Creates the cluster, or brings the one of that name in line with the config, and waits until it is ready. */
  static async deploy(input: ConfigInput | Config = {}, options: DeployOptions = {}): Promise<GkeCluster> {
    const { config, environment } = await openConfig(input, options);
    const deployed = await call(environment, {}, (session) =>
      deploy(session, config, { ...options, single: true }),
    );
    return new GkeCluster(environment, deployed as Deployment, config);
  }

  /** What `deploy` would do. */
  static async plan(
    input: ConfigInput | Config = {},
    options: DeployOptions = {},
  ): Promise<Report.PlanReport> {
    const { config, environment } = await openConfig(input, options);
    return rehearse(environment, {}, (session) => deploy(session, config, options));
  }

  static async attach(name: string, options: Options = {}): Promise<GkeCluster> {
    const { environment, target } = await Handle.named(name, options);
    const read = async (session: Session): Promise<GkeCluster> => {
      const observed = await observe(session, target);
      const { cluster } = observed;
      if (serverOf(cluster)) await connect(session, cluster);
      return new GkeCluster(environment, {
        cluster,
        info: infoOf(session, findingsOf(observed)),
        createdBy: undefined,
      });
    };
    return call(environment, {}, (session) => (options.dryRun ? scratch(session, read) : read(session)));
  }

  /** Deletes a cluster by name. One that does not exist is no error. */
  static async destroy(name: string, options: Options & DestroySettings = {}): Promise<Report.DestroyResult> {
    const target = targetOf(name, options);
    return call(await openEnvironment(options), {}, (session) => destroy(session, target, options));
  }

  static async planDestroy(
    name: string,
    options: Options & DestroySettings = {},
  ): Promise<Report.PlanReport> {
    const target = targetOf(name, options);
    return rehearse(await openEnvironment(options), {}, (session) => destroy(session, target, options));
  }

  /** The cluster as the last call saw it. `attach` does not count Ready nodes; `status` does. */
  get info(): Report.ClusterInfo {
    return this.#info;
  }

  /** With a config, each pool also lists the settings that a deploy would change. */
  async status(options: CallOptions & ConfigOption = {}): Promise<Report.ClusterInfo> {
    const config = await this.#resolve(options);
    return this.#keep(this.#observing(options, (session, observed) => status(session, observed, config)));
  }

  /** Writes the private kubeconfig afresh, and merges it into `userKubeconfig`. */
  writeKubeconfig(options: CallOptions = {}): Promise<Report.ClusterInfo> {
    return this.#keep(
      this.#handle.perform(options, (session, target) =>
        writeKubeconfig(session, target, session.userKubeconfig),
      ),
    );
  }

  /** Writes a kubeconfig that needs no gcloud, with a token that lasts for `ttl` (default 4h). */
  writePortableKubeconfig(options: CallOptions & { ttl?: string } = {}): Promise<Report.PortableKubeconfig> {
    return this.#handle.perform(options, onCluster(writePortableKubeconfig, options.ttl));
  }

  /** A pool that is already there is left as it is. Without `wait`, follow up with `waitUntilReady`. */
  async addPool(
    name: string,
    input: PoolInput = {},
    options: CallOptions & { wait?: boolean } = {},
  ): Promise<void> {
    const pools = { [name]: await resolvePool(name, input, this.#pending, {}) };
    const config = { ...this.#pending, pools };
    const info = await this.#handle.perform(options, (session, target) =>
      addPool(session, target, config, options.wait ?? true),
    );
    if (info) this.#info = info;
    else Object.assign(this.#pending.pools, pools);
  }

  /** Waits, under one pause, until every pool has its nodes Ready and the API is stable. */
  waitUntilReady(options: CallOptions = {}): Promise<Report.ClusterInfo> {
    const config = { ...this.#pending };
    this.#pending.pools = {};
    return this.#keep(
      this.#handle.perform(options, (session, target) => waitUntilReady(session, target, config)),
    );
  }

  /** `size` is the number of nodes per zone, or that together with autoscaling limits. */
  resize(pool: string, size: number | PoolSize, options: CallOptions = {}): Promise<Report.ClusterInfo> {
    return this.#keep(
      this.#handle.perform(options, (session, target) => resize(session, target, pool, size)),
    );
  }

  planResize(pool: string, size: number | PoolSize, options: CallOptions = {}): Promise<Report.PlanReport> {
    return this.#handle.rehearse(options, (session, target) => resize(session, target, pool, size));
  }

  upgrade(options: CallOptions & UpgradeRequest = {}): Promise<Report.UpgradeResult> {
    return this.#keep(this.#handle.perform(options, (session, target) => upgrade(session, target, options)));
  }

  planUpgrade(options: CallOptions & UpgradeRequest = {}): Promise<Report.PlanReport> {
    return this.#handle.rehearse(options, (session, target) => upgrade(session, target, options));
  }

  /** Makes the cluster expire `ttl` from now: a duration, or `never`. */
  extend(ttl: string, options: CallOptions = {}): Promise<Report.ClusterSummary> {
    return this.#handle.perform(options, onCluster(extend, ttl));
  }

  planExtend(ttl: string, options: CallOptions = {}): Promise<Report.PlanReport> {
    return this.#handle.rehearse(options, onCluster(extend, ttl));
  }

  replaceNode(node: string, options: CallOptions & ReplaceSettings = {}): Promise<Report.NodeReplacement> {
    return this.#handle.perform(options, onCluster(replaceNode, node, options));
  }

  planReplaceNode(node: string, options: CallOptions & ReplaceSettings = {}): Promise<Report.PlanReport> {
    return this.#handle.rehearse(options, onCluster(replaceNode, node, options));
  }

  /** Deletes a node's machine, which leaves its pool one short. */
  deleteInstance(node: string, options: CallOptions = {}): Promise<void> {
    return this.#handle.perform(options, onCluster(deleteInstance, node));
  }

  /** A pool's instance groups, one for each zone. */
  instanceGroups(pool: string, options: CallOptions = {}): Promise<Report.InstanceGroupInfo[]> {
    return this.#observing(options, async (_session, observed) => instanceGroupsOf(observed, pool));
  }

  /** Checks nodes, pods and their placement. Problems are returned, not thrown. */
  async check(options: CallOptions & ConfigOption = {}): Promise<CheckResult> {
    const config = await this.#resolve(options);
    return this.#observing(options, (session, observed) => checkHealth(session, observed, config));
  }

  /** Saves diagnostics, without secrets. */
  saveLogs(folder: string, options: CallOptions = {}): Promise<LogsResult> {
    return this.#handle.perform(options, (session) => saveLogs(session, this, folder));
  }

  /** Runs kubectl against this cluster, through its queue. */
  kubectl(args: string[], options: ToolOptions = {}): Promise<RunResult> {
    return toolCall(this.#handle.environment, this, 'kubectl', args, options);
  }

  helm(args: string[], options: ToolOptions = {}): Promise<RunResult> {
    return toolCall(this.#handle.environment, this, 'helm', args, options);
  }

  /** Holds other callers' kubectl and helm, in every process, until `work` has ended and the API is stable. */
  pauseApi<T>(work: () => Promise<T>, options: CallOptions = {}): Promise<T> {
    return pausedCall(this.#handle, this, work, options);
  }

  /** Only a signal given here stops it: cleaning up must work after the deploy's signal has aborted. */
  destroy(options: CallOptions & DestroySettings = {}): Promise<Report.DestroyResult> {
    return this.#handle.cleanUp(options, (session) => destroyThis(session, this.#cluster, options));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const run = this.#createdBy;
    if (run) await this.#handle.cleanUp({}, (session) => destroyOwn(session, this, run));
  }

  #observing<T>(
    options: CallOptions,
    work: (session: Session, observed: Observed) => Promise<T>,
  ): Promise<T> {
    return this.#handle.perform(options, async (session, target) =>
      work(session, await observe(session, target)),
    );
  }

  async #keep<T extends Report.ClusterInfo>(result: Promise<T>): Promise<T> {
    this.#info = await result;
    return result;
  }

  async #resolve({ config }: ConfigOption): Promise<Config | undefined> {
    return config && resolveConfig(config, { env: {} });
  }
}
