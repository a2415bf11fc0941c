import { memberConfigs } from '../config/members.js';
import type { Config } from '../config/types.js';
import { listClusters, readServerConfig } from '../gcloud/clusters.js';
import { groupsOf } from '../gcloud/instance-groups.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import { Kube } from '../kube/kube.js';
import { peekAtNodes } from '../model/connect.js';
import { type Findings, findingsOf, isAutopilot } from '../model/findings.js';
import { groupInfoOf, memberOf } from '../model/group.js';
import { expiryOf, isGketests, LABEL } from '../model/labels.js';
import type { Target } from '../model/names.js';
import type {
  ClusterInfo,
  ClusterList,
  ClusterSummary,
  GroupInfo,
  InstanceGroupInfo,
  PoolSummary,
  VersionList,
} from '../model/reports.js';
import { refOf, type Session } from '../model/session.js';
import { isHandedOver } from '../model/stock.js';
import { onEach, requirePool } from '../observe/find.js';
import { withSizer } from '../observe/sizes.js';
import { channelOf, versionList } from '../plan/cluster/versions.js';
import { autoscalingOf } from '../plan/pool/live.js';
import type { Observed } from '../plan/step.js';
import { differencesOf } from '../plan/update.js';

export function summaryOf({ gcloud }: Session, cluster: Cluster): ClusterSummary {
  const expiry = expiryOf(cluster);
  const channel = channelOf(cluster);
  return {
    name: cluster.name,
    alias: cluster.resourceLabels[LABEL.alias] ?? null,
    fromStock: isHandedOver(cluster),
    project: gcloud.scope.project,
    location: cluster.location,
    status: cluster.status,
    version: cluster.currentMasterVersion,
    autopilot: isAutopilot(cluster),
    channel: channel === 'none' ? null : channel,
    owner: cluster.resourceLabels[LABEL.owner] ?? null,
    createdAt: isoTime(Date.parse(cluster.createTime ?? '')),
    expiresAt: typeof expiry === 'number' ? isoTime(expiry * 1000) : null,
    podCidr: cluster.clusterIpv4Cidr ?? null,
    imageStreaming: cluster.nodePoolDefaults?.nodeConfigDefaults?.gcfsConfig?.enabled ?? false,
    pools: cluster.nodePools.map(poolSummaryOf),
  };
}

function poolSummaryOf(pool: Pool): PoolSummary {
  return {
    name: pool.name,
    status: pool.status,
    version: pool.version,
    zones: pool.locations,
    machineType: pool.config.machineType ?? null,
    autoscaling: autoscalingOf(pool) ?? null,
    imageStreaming: pool.config.gcfsConfig?.enabled ?? false,
  };
}

function isoTime(ms: number): string | null {
  return Number.isNaN(ms) ? null : new Date(ms).toISOString();
}

export function infoOf(session: Session, { cluster, nodes, expectations }: Findings): ClusterInfo {
  const { kubeconfig, context } = new Kube(session.site, refOf(session, cluster));
  const { pools, ...summary } = summaryOf(session, cluster);
  const totals = new Map(expectations.map(({ pool, total }) => [pool, total]));
  const counted = pools.map((pool) => ({
    ...pool,
    totalNodes: totals.get(pool.name) ?? null,
    readyNodes: nodes?.filter((node) => node.pool === pool.name && node.ready).length ?? null,
  }));
  return { ...summary, kubeconfig, context, pools: counted };
}

/** With a config, each of its pools also lists the settings that a deploy would change. */
export async function status(session: Session, observed: Observed, config?: Config): Promise<ClusterInfo> {
  const { cluster } = observed;
  const nodes = await peekAtNodes(session, cluster);
  const info = infoOf(session, { ...findingsOf(observed), nodes });
  if (!config) return info;
  const needs = cluster.nodePools.map((pool) => differencesOf(config, observed, pool).map(({ key }) => key));
  return { ...info, pools: info.pools.map((pool, index) => ({ ...pool, needsUpdate: needs[index] })) };
}

/** The status of whatever a name means. */
export async function statusOf(
  session: Session,
  target: Target,
  config?: Config,
): Promise<ClusterInfo | GroupInfo> {
  const configs = config?.clusters && memberConfigs(config, config.name ?? target.name);
  const configFor = (cluster: Cluster): Config | undefined => (configs ? configs[memberOf(cluster)] : config);
  const result = await withSizer(session, target.name, (size) =>
    onEach(async (inner, cluster) => status(inner, await size(cluster), configFor(cluster)))(session, target),
  );
  return 'clusters' in result ? groupInfoOf(session, result.name, result.clusters) : result;
}

export function instanceGroupsOf({ cluster, sizes }: Observed, pool: string): InstanceGroupInfo[] {
  const groups = groupsOf(requirePool(cluster, pool));
  return groups.map((group, index) => ({ ...group, targetSize: sizes.get(pool)?.[index] ?? null }));
}

export async function list(session: Session, location: string | undefined): Promise<ClusterList> {
  const { clusters, unreachable } = await listClusters(session.gcloud, { location }, session.signal);
  return { clusters: clusters.filter(isGketests).map((cluster) => summaryOf(session, cluster)), unreachable };
}

export async function versions(session: Session, location: string): Promise<VersionList> {
  return versionList(await readServerConfig(session.gcloud, location, session.signal));
}
