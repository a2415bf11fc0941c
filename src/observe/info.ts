import { groupsOf } from '../gcloud/instance-groups.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import { Kube } from '../kube/kube.js';
import { type Findings, isAutopilot } from '../model/findings.js';
import { expiryOf, LABEL } from '../model/labels.js';
import type { ClusterInfo, ClusterSummary, InstanceGroupInfo, PoolSummary } from '../model/reports.js';
import { refOf, type Session } from '../model/session.js';
import { isHandedOver } from '../model/stock.js';
import { channelOf } from '../plan/cluster/versions.js';
import { autoscalingOf } from '../plan/pool/live.js';
import type { Observed } from '../plan/step.js';
import { requirePool } from './find.js';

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

export function instanceGroupsOf({ cluster, sizes }: Observed, pool: string): InstanceGroupInfo[] {
  const groups = groupsOf(requirePool(cluster, pool));
  return groups.map((group, index) => ({ ...group, targetSize: sizes.get(pool)?.[index] ?? null }));
}
