import { join } from 'node:path';
import { deploy } from '../commands/deploy.js';
import { status } from '../commands/status.js';
import type { ConfigInput } from '../config/input.js';
import { memberConfigs } from '../config/members.js';
import type { Config } from '../config/types.js';
import type { LogsResult } from '../diagnostics/save.js';
import { GketestError } from '../errors.js';
import { byMember, groupInfoOf, mapMembers } from '../model/group.js';
import type {
  ClusterInfo,
  ClusterSummary,
  DestroyResult,
  Grouped,
  GroupInfo,
  PlanReport,
} from '../model/reports.js';
import type { DestroySettings } from '../model/requests.js';
import { find, notFound } from '../observe/find.js';
import { sized } from '../observe/sizes.js';
import type { GroupDeployment } from '../provision/deployment.js';
import { call } from './environment.js';
import { clusterFor, GkeCluster } from './gke-cluster.js';
import { Handle } from './handle.js';
import { openConfig } from './inputs.js';
import type { CallOptions, DeployOptions, Options } from './options.js';

/** The clusters of a config with `clusters`. Leaving an `await using` scope destroys those that `deploy` created. */
export class GkeGroup implements AsyncDisposable {
  readonly name: string;
  /** The path of a kubeconfig with a context for each member, the first of them current. */
  readonly kubeconfig: string;
  /** By member. */
  readonly clusters: Record<string, GkeCluster>;

  private constructor({ name, kubeconfig }: GroupInfo, clusters: Record<string, GkeCluster>) {
    this.name = name;
    this.kubeconfig = kubeconfig;
    this.clusters = clusters;
  }

  /** Builds the members side by side. If one fails, all that this call created are removed. */
  static async deploy(input: ConfigInput | Config, options: DeployOptions = {}): Promise<GkeGroup> {
    const { config, environment } = await openConfig(input, options);
    if (!config.clusters)
      throw new GketestError('bad-input', 'The config has no `clusters`.', {
        hint: 'Use GkeCluster.deploy.',
      });
    const { info, members } = (await call(environment, {}, (session) =>
      deploy(session, config, options),
    )) as GroupDeployment;
    const configs = memberConfigs(config, info.name);
    return new GkeGroup(
      info,
      await mapMembers(members, (deployed, member) => clusterFor(environment, deployed, configs[member])),
    );
  }

  static plan(input: ConfigInput | Config, options: DeployOptions = {}): Promise<PlanReport> {
    return GkeCluster.plan(input, options);
  }

  static async attach(name: string, options: Options = {}): Promise<GkeGroup> {
    const handle = await Handle.named(name, options);
    return handle.perform({}, async (session, target) => {
      const { clusters, group, elsewhere } = await find(session, target);
      if (clusters.length === 0) throw notFound(session, target, elsewhere);
      if (!group)
        throw new GketestError('bad-input', `${name} is one cluster.`, { hint: 'Use GkeCluster.attach.' });
      const members = await mapMembers(byMember(clusters), async (cluster) =>
        clusterFor(handle.environment, {
          cluster,
          info: await status(session, await sized(session, cluster)),
          createdBy: undefined,
        }),
      );
      return new GkeGroup(
        groupInfoOf(session, target.name, await mapMembers(members, ({ info }) => info)),
        members,
      );
    });
  }

  status(options: CallOptions = {}): Promise<Grouped<ClusterInfo>> {
    return this.#each((cluster) => cluster.status(options));
  }

  extend(ttl: string, options: CallOptions = {}): Promise<Grouped<ClusterSummary>> {
    return this.#each((cluster) => cluster.extend(ttl, options));
  }

  /** Each member gets a folder of its own inside `folder`. */
  saveLogs(folder: string, options: CallOptions = {}): Promise<Grouped<LogsResult>> {
    return this.#each((cluster, member) => cluster.saveLogs(join(folder, member), options));
  }

  destroy(options: CallOptions & DestroySettings = {}): Promise<Grouped<DestroyResult>> {
    return this.#each((cluster) => cluster.destroy(options));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#each((cluster) => cluster[Symbol.asyncDispose]());
  }

  async #each<T>(work: (cluster: GkeCluster, member: string) => Promise<T>): Promise<Grouped<T>> {
    return { name: this.name, clusters: await mapMembers(this.clusters, work) };
  }
}
