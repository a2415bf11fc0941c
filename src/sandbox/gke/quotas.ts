import { regionOf } from '../locations.js';
import { ApiError } from '../server/api-error.js';
import { machineFamily, machineSize } from './machine-types.js';
import { type Group, groupsOf } from './model.js';

type Nodes = Pick<Group, 'pool' | 'targetSize'>;

/** A new project's limits in each region. A machine family with a metric of its own has as many CPUs. */
const LIMITS: Record<string, number> = {
  CPUS: 24,
  SSD_TOTAL_GB: 250,
  DISKS_TOTAL_GB: 2048,
  IN_USE_ADDRESSES: 8,
};

function usageOf(groups: Nodes[]): Map<string, number> {
  const usage = new Map<string, number>();
  for (const { pool, targetSize } of groups) {
    const { machineType = '', diskType = '', diskSizeGb = 0 } = pool.config;
    const family = machineFamily(machineType).toUpperCase();
    const perNode = {
      [['E2', 'N1'].includes(family) ? 'CPUS' : `${family}_CPUS`]: machineSize(machineType).cpus,
      SSD_TOTAL_GB: ['pd-balanced', 'pd-ssd'].includes(diskType) ? diskSizeGb : 0,
      DISKS_TOTAL_GB: diskType === 'pd-standard' ? diskSizeGb : 0,
      IN_USE_ADDRESSES: pool.spec.networkConfig?.enablePrivateNodes ? 0 : 1,
    };
    for (const [metric, n] of Object.entries(perNode))
      usage.set(metric, (usage.get(metric) ?? 0) + n * targetSize);
  }
  return usage;
}

/** The error, if the region has no room for these further nodes of one cluster. `late` words it for an operation. */
export function quotaShortage(added: Nodes[], when?: 'late'): ApiError | undefined {
  const cluster = added[0]?.pool.cluster;
  if (!cluster?.world.settings.newProject) return undefined;
  const region = regionOf(cluster.location);
  const neighbours = [...cluster.world.clusters.values()].filter(
    ({ project, location }) => project === cluster.project && regionOf(location) === region,
  );
  const used = usageOf(neighbours.flatMap(groupsOf));
  for (const [metric, wanted] of usageOf(added)) {
    const limit = LIMITS[metric.replace(/.*_CPUS/, 'CPUS')] ?? 0;
    const available = limit - (used.get(metric) ?? 0);
    if (wanted <= available) continue;
    return when === 'late'
      ? new ApiError(
          'RESOURCE_EXHAUSTED',
          `[GCE_QUOTA_EXCEEDED]: Instance creation failed: Quota '${metric}' exceeded. Limit: ${limit}.0 in region ${region}.`,
        )
      : new ApiError(
          'PERMISSION_DENIED',
          `Insufficient regional quota to satisfy request: resource "${metric}": request requires '${wanted}.0' and is short '${wanted - available}.0'. project has a quota of '${limit}.0' with '${available}.0' available.`,
        );
  }
  return undefined;
}

export function checkQuota(added: Nodes[], when?: 'late'): void {
  const shortage = quotaShortage(added, when);
  if (shortage) throw shortage;
}
