import type { Autoscaling } from '../../config/types.js';
import type {
  ClusterInfo,
  ClusterSummary,
  Grouped,
  GroupInfo,
  PoolInfo,
  UpgradeResult,
} from '../../model/reports.js';
import { prose } from '../output/wrap.js';
import { table } from './table.js';
import { age, elapsed, timeLeft } from './time.js';

function limitsText(limits: Autoscaling | null): string {
  if (limits === null) return 'off';
  return 'max' in limits
    ? `${limits.min}-${limits.max} per zone`
    : `${limits.totalMin}-${limits.totalMax} in all`;
}

function onOrOff(on: boolean): string {
  return on ? 'on' : 'off';
}

export function poolTable(pools: PoolInfo[]): string {
  const heading = [
    'POOL',
    'STATUS',
    'VERSION',
    'MACHINE',
    'ZONES',
    'TARGET',
    'READY',
    'AUTOSCALING',
    'STREAMING',
  ];
  const row = (pool: PoolInfo): string[] => [
    pool.name,
    pool.status,
    pool.version,
    pool.machineType ?? '-',
    String(pool.zones.length),
    String(pool.totalNodes ?? '?'),
    String(pool.readyNodes ?? '?'),
    limitsText(pool.autoscaling),
    onOrOff(pool.imageStreaming),
  ];
  return table([heading, ...pools.map(row)], { optional: ['ZONES', 'STREAMING', 'MACHINE', 'VERSION'] });
}

function updatesText(pools: PoolInfo[]): string[] {
  if (pools.every(({ needsUpdate }) => needsUpdate === undefined)) return [];
  const lines = pools.flatMap(({ name, needsUpdate }) =>
    needsUpdate?.length ? [`Pool ${name} needs an update: ${needsUpdate.join(', ')}`] : [],
  );
  return [prose(lines.join('\n') || 'No pool needs an update.', 2)];
}

export function expiryText({ expiresAt }: ClusterSummary, now: number = Date.now()): string {
  return expiresAt === null ? 'never' : `${expiresAt.replace(/\.\d+Z$/, 'Z')} (${timeLeft(expiresAt, now)})`;
}

function clusterText(cluster: ClusterInfo): string {
  const facts = table([
    ['Cluster', `${cluster.name} in ${cluster.location}, project ${cluster.project}`],
    ...(cluster.alias ? [['Alias', cluster.alias]] : []),
    ['Status', cluster.status],
    ['Version', `${cluster.version} (${cluster.channel ?? 'no'} channel)`],
    ['Owner', cluster.owner ?? '-'],
    ['Expires', expiryText(cluster)],
    cluster.autopilot
      ? ['Mode', 'Autopilot']
      : ['Streaming', `${onOrOff(cluster.imageStreaming)} for new pools`],
    ['Context', cluster.context],
    ['Kubeconfig', cluster.kubeconfig],
  ]);
  return [facts, poolTable(cluster.pools), ...updatesText(cluster.pools)].join('\n\n');
}

/** The text for one cluster's result, or for each of a group's. */
export function eachText<T extends object>(
  text: (result: T) => string,
  separator = '\n',
): (result: T | Grouped<T>) => string {
  return (result) => resultsOf(result).map(text).join(separator);
}

export function resultsOf<T extends object>(result: T | Grouped<T>): T[] {
  return 'clusters' in result ? Object.values(result.clusters) : [result];
}

export function deployedText(deployed: ClusterInfo | GroupInfo): string {
  const text = eachText(clusterText, '\n\n')(deployed);
  if (!('clusters' in deployed)) return text;
  const contexts = Object.keys(deployed.clusters).join(', ');
  return `${text}\n\n${table([
    ['Group', deployed.name],
    ['Contexts', contexts],
    ['Kubeconfig', deployed.kubeconfig],
  ])}`;
}

export function upgradeText(result: UpgradeResult): string {
  const { from, to, steps, apiUnreachableSeconds } = result.upgrade;
  if (steps.length === 0) return `Nothing needed an upgrade.\n\n${poolTable(result.pools)}`;
  const rows = steps.map(({ description, seconds }) => [description, elapsed(seconds)]);
  if (apiUnreachableSeconds !== null)
    rows.push(['Kubernetes API unreachable', elapsed(apiUnreachableSeconds)]);
  const title = from === to ? `Upgraded to ${to}:` : `Upgraded from ${from} to ${to}:`;
  return `${prose(title)}\n${table(rows)}\n\n${poolTable(result.pools)}`;
}

export function clusterTable(clusters: ClusterSummary[], now: number = Date.now()): string {
  const aliased = clusters.some(({ alias }) => alias);
  const row = (cluster: ClusterSummary): string[] => [
    cluster.name,
    cluster.location,
    cluster.status,
    cluster.version,
    String(cluster.pools.length),
    cluster.owner ?? '-',
    age(cluster.createdAt, now),
    timeLeft(cluster.expiresAt, now),
    ...(aliased ? [cluster.alias ?? '-'] : []),
  ];
  const heading = ['NAME', 'LOCATION', 'STATUS', 'VERSION', 'POOLS', 'OWNER', 'AGE', 'TIME LEFT'];
  return table([aliased ? [...heading, 'ALIAS'] : heading, ...clusters.map(row)], {
    optional: ['POOLS', 'VERSION', 'AGE'],
  });
}
