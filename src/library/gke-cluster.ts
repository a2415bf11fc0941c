import type { CheckResult } from '../addons/health/check.js';
import { planDeploy } from '../cluster/deploy-plan.js';
import { instanceGroupsOf } from '../cluster/machines.js';
import { addPool, waitUntilReady } from '../commands/add-pool.js';
import { checkHealth } from '../commands/check.js';
import { deploy } from '../commands/deploy.js';
import { destroy, destroyOwn, destroyThis, planDestroy } from '../commands/destroy.js';
import { extend, extendPlan } from '../commands/extend.js';
import { saveLogs } from '../commands/logs.js';
import { deleteInstance, replaceNode, replaceNodePlan } from '../commands/replace-node.js';
import { resize, resizePlan } from '../commands/resize.js';
import { infoOf, status } from '../commands/status.js';
import { upgrade, upgradePlan } from '../commands/upgrade.js';
import type { ConfigInput, PoolInput } from '../config/input.js';
import { resolveConfig, resolvePool } from '../config/load.js';
import type { Config } from '../config/types.js';
import { flushCommandLog } from '../diagnostics/command-log.js';
import type { LogsResult } from '../diagnostics/save.js';
import { expectationsOf } from '../execute/readiness.js';
import { connect, serverOf, shareCredentials } from '../model/connect.js';
import { expiryAfter } from '../model/labels.js';
import type * as Report from '../model/reports.js';
import type { DestroySettings, PoolSize, ReplaceSettings, UpgradeRequest } from '../model/requests.js';
import type { Session } from '../model/session.js';
import { shownSteps } from '../plan/step.js';
import type { RunResult } from '../process/run.js';
import { call, openEnvironment, rehearse } from './environment.js';
import { firstReading, Handle, type Reading } from './handle.js';
import { checkedSize, checkedUpgrade, openConfig, targetOf } from './inputs.js';
import type { CallOptions, DeployOptions, Options, ToolOptions } from './options.js';
import { toolCall } from './tool-call.js';

type ConfigOption = { config?: ConfigInput | Config | undefined };

/** A GKE cluster. Leaving an `await using` scope destroys one that `deploy` created, never one that it found. */
export class GkeCluster implements AsyncDisposable {
  readonly name: string;
  readonly project: string;
  readonly location: string;
  /** The path of a kubeconfig that holds this cluster alone. */
  readonly kubeconfig: string;
  readonly context: string;
  readonly #handle: Handle;
  readonly #createdBy: string | undefined;
  /** The cluster's own settings, which added pools take, and the pools that have not been waited for. */
  readonly #pending: Config;
  #info: Report.ClusterInfo;

  private constructor(handle: Handle, info: Report.ClusterInfo, config?: Config, createdBy?: string) {
    ({
      name: this.name,
      project: this.project,
      location: this.location,
      kubeconfig: this.kubeconfig,
      context: this.context,
    } = info);
    this.#handle = handle;
    this.#info = info;
    this.#pending = { ...config, pools: {}, addons: undefined };
    this.#createdBy = createdBy;
  }

  /** Creates the cluster, or brings the one of that name in line with the config, and waits until it is ready. */
  static async deploy(input: ConfigInput | Config = {}, options: DeployOptions = {}): Promise<GkeCluster> {
    const { config, environment } = await openConfig(input, options);
    return call(environment, {}, async (session) => {
      const { cluster, info, createdBy } = await deploy(session, config, options);
      flushCommandLog(session, cluster);
      return new GkeCluster(new Handle(environment, cluster), info, config, createdBy);
    });
  }

  /** What `deploy` would do. */
  static async plan(
    input: ConfigInput | Config = {},
    options: DeployOptions = {},
  ): Promise<Report.PlanReport> {
    const { config, environment } = await openConfig(input, options);
    return call(environment, {}, (outer) =>
      rehearse(outer, (session) => planDeploy(session, config, options)),
    );
  }

  static async attach(name: string, options: Options = {}): Promise<GkeCluster> {
    const target = targetOf(name, options);
    const environment = await openEnvironment(options);
    return call(environment, {}, async (session) => {
      const read = (inner: Session): Promise<Reading> => firstReading(inner, target, options.prepareFor);
      const reading = await (options.dryRun ? rehearse(session, read) : read(session));
      const { cluster, sizes = new Map() } = reading;
      if (!options.dryRun && serverOf(cluster)) await connect(session, cluster);
      const info = infoOf(session, {
        cluster,
        nodes: undefined,
        expectations: expectationsOf({ cluster, sizes }),
      });
      return new GkeCluster(new Handle(environment, cluster, reading), info);
    });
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
    return call(await openEnvironment(options), {}, (outer) =>
      rehearse(outer, (session) => planDestroy(session, target, options)),
    );
  }

  /** The cluster as the last call saw it. `attach` does not count Ready nodes; `status` does. */
  get info(): Report.ClusterInfo {
    return this.#info;
  }

  /** With a config, each pool also lists the settings that a deploy would change. */
  async status(options: CallOptions & ConfigOption = {}): Promise<Report.ClusterInfo> {
    const config = await this.#resolve(options);
    return this.#keep(
      this.#handle.observing(options, (session, observed) => status(session, observed, config)),
    );
  }

  /** Writes the private kubeconfig afresh, and merges it into `userKubeconfig`. */
  writeKubeconfig(options: CallOptions = {}): Promise<Report.ClusterInfo> {
    return this.#keep(
      this.#handle.observing(options, async (session, observed) => {
        await shareCredentials(session, observed.cluster);
        return status(session, observed);
      }),
    );
  }

  /** A pool that is already there is left as it is. Without `wait`, follow up with `waitUntilReady`. */
  async addPool(
    name: string,
    input: PoolInput = {},
    options: CallOptions & { wait?: boolean } = {},
  ): Promise<void> {
    const pools = { [name]: await resolvePool(name, input, this.#pending, {}) };
    const { wait = true } = options;
    const info = await this.#handle.observing(options, (session, observed) =>
      addPool(session, observed, { ...this.#pending, pools }, wait),
    );
    if (info) this.#info = info;
    else Object.assign(this.#pending.pools, pools);
  }

  /** Waits, under one pause, until every pool has its nodes Ready and the API is stable. */
  waitUntilReady(options: CallOptions = {}): Promise<Report.ClusterInfo> {
    const config = { ...this.#pending };
    this.#pending.pools = {};
    return this.#keep(
      this.#handle.reading(options, (session, { cluster }) => waitUntilReady(session, cluster, config)),
    );
  }

  /** `size` is the number of nodes per zone, or that together with autoscaling limits. */
  async resize(
    pool: string,
    size: number | PoolSize,
    options: CallOptions = {},
  ): Promise<Report.ClusterInfo> {
    const checked = await checkedSize(pool, size);
    return this.#keep(
      this.#handle.reading(options, (session, { cluster }) => resize(session, cluster, pool, checked)),
    );
  }

  async planResize(
    pool: string,
    size: number | PoolSize,
    options: CallOptions = {},
  ): Promise<Report.PlanReport> {
    const checked = await checkedSize(pool, size);
    return this.#handle.rehearsing(options, async (session, observed) => ({
      steps: shownSteps(resizePlan(session, observed, pool, checked)),
    }));
  }

  async upgrade(options: CallOptions & UpgradeRequest = {}): Promise<Report.UpgradeResult> {
    const request = await checkedUpgrade(options);
    return this.#keep(
      this.#handle.reading(options, (session, reading) => upgrade(session, reading, request)),
    );
  }

  async planUpgrade(options: CallOptions & UpgradeRequest = {}): Promise<Report.PlanReport> {
    const request = await checkedUpgrade(options);
    return this.#handle.rehearsing(options, (session, observed) => upgradePlan(session, observed, request));
  }

  /** Makes the cluster expire `ttl` from now: a duration, or `never`. */
  extend(ttl: string, options: CallOptions = {}): Promise<Report.ClusterSummary> {
    return this.#handle.reading(options, (session, { cluster }) =>
      extend(session, cluster, expiryAfter(ttl, Date.now())),
    );
  }

  planExtend(ttl: string, options: CallOptions = {}): Promise<Report.PlanReport> {
    return this.#handle.rehearsing(options, async (session, { cluster }) => ({
      steps: shownSteps(extendPlan(session, cluster, expiryAfter(ttl, Date.now()))),
    }));
  }

  replaceNode(node: string, options: CallOptions & ReplaceSettings = {}): Promise<Report.NodeReplacement> {
    return this.#handle.reading(options, (session, { cluster }) =>
      replaceNode(session, cluster, node, options),
    );
  }

  planReplaceNode(node: string, options: CallOptions & ReplaceSettings = {}): Promise<Report.PlanReport> {
    return this.#handle.rehearsing(options, (session, { cluster }) =>
      replaceNodePlan(session, cluster, node, options),
    );
  }

  /** Deletes a node's machine, which leaves its pool one short. */
  deleteInstance(node: string, options: CallOptions = {}): Promise<void> {
    return this.#handle.reading(options, (session, { cluster }) => deleteInstance(session, cluster, node));
  }

  /** A pool's instance groups, one for each zone. */
  instanceGroups(pool: string, options: CallOptions = {}): Promise<Report.InstanceGroupInfo[]> {
    return this.#handle.observing(options, async (_session, observed) => instanceGroupsOf(observed, pool));
  }

  /** Checks nodes, pods and their placement. Problems are returned, not thrown. */
  async check(options: CallOptions & ConfigOption = {}): Promise<CheckResult> {
    const config = await this.#resolve(options);
    return this.#handle.observing(options, (session, observed) => checkHealth(session, observed, config));
  }

  /** Saves diagnostics, without secrets. */
  saveLogs(folder: string, options: CallOptions = {}): Promise<LogsResult> {
    return this.#handle.calling(options, (session) => saveLogs(session, this, folder));
  }

  /** Runs kubectl against this cluster, through its queue. */
  kubectl(args: string[], options: ToolOptions = {}): Promise<RunResult> {
    return toolCall(this.#handle, 'kubectl', args, options);
  }

  helm(args: string[], options: ToolOptions = {}): Promise<RunResult> {
    return toolCall(this.#handle, 'helm', args, options);
  }

  /** Holds other callers' kubectl and helm, in every process, until `work` has ended and the API is stable. */
  async pauseApi<T>(work: () => Promise<T>, options: CallOptions = {}): Promise<T> {
    let thrown: { error: unknown } | undefined;
    const watched = async (): Promise<T> => {
      try {
        return await work();
      } catch (error) {
        thrown = { error };
        throw error;
      }
    };
    const paused = this.#handle.calling(options, (session) =>
      this.#handle.kube(session).pause('pauseApi', watched, { signal: session.signal }),
    );
    // What the callback throws, such as a failed assertion, is the caller's own and comes back as it is.
    return paused.catch((error: unknown) => Promise.reject(thrown ? thrown.error : error));
  }

  /** Only a signal given here stops it: cleaning up must work after the deploy's signal has aborted. */
  destroy(options: CallOptions & DestroySettings = {}): Promise<Report.DestroyResult> {
    return this.#handle.cleaningUp(options, (session) => destroyThis(session, this.#handle.cluster, options));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const run = this.#createdBy;
    if (run) await this.#handle.cleaningUp({}, (session) => destroyOwn(session, this, run));
  }

  async #keep<T extends Report.ClusterInfo>(result: Promise<T>): Promise<T> {
    this.#info = await result;
    return result;
  }

  async #resolve({ config }: ConfigOption): Promise<Config | undefined> {
    return config && resolveConfig(config, { env: {} });
  }
}
