import { randomHex } from '../ids.js';
import { toApiError } from '../server/api-error.js';
import type { World } from '../world.js';
import { machineSize } from './machine-types.js';
import { fillGroup } from './machines.js';
import { type Cluster, type Group, groupsOf, isAutopilot, type Pool, totalSize } from './model.js';
import { addressShortage } from './network.js';
import { nodeTemplate } from './node-template.js';
import { beginOperation } from './operations.js';
import { newPool, poolCreation } from './pools.js';
import { quotaShortage } from './quotas.js';

const SCAN_MS = 500;
// Time for the scheduler to use new nodes, before the pods still pending count again.
const SETTLE_MS = 3000;
const PROVISIONED_TYPES = [2, 4, 8, 16, 32].map((cpus) => `e2-standard-${cpus}`);

/** Adds nodes for pods that cannot be scheduled. It never takes any away. */
export function startAutoscaler(world: World): void {
  const restsUntil = new WeakMap<Cluster, number>();
  const scan = async (cluster: Cluster): Promise<void> => {
    if (!cluster.plane || cluster.outages > 0 || Date.now() < (restsUntil.get(cluster) ?? 0)) return;
    restsUntil.set(cluster, Number.POSITIVE_INFINITY);
    const acted = await scaleUp(cluster).catch(toApiError);
    restsUntil.set(cluster, acted ? Date.now() + SETTLE_MS + world.settings.nodeReadySeconds * 1000 : 0);
  };
  setInterval(() => world.clusters.forEach(scan), SCAN_MS);
}

async function scaleUp(cluster: Cluster): Promise<boolean> {
  if (cluster.running.size > 0) return false;
  for (const pool of cluster.pools.values()) {
    if (!pool.spec.autoscaling?.enabled || pool.failure || !raiseTargets(pool)) continue;
    await Promise.all(pool.groups.map((group) => fillGroup(group)));
    return true;
  }
  // Autopilot has a pool of every size already.
  const provisions = cluster.spec.autoscaling?.enableNodeAutoprovisioning && !isAutopilot(cluster);
  return provisions === true && provisionPool(cluster);
}

function nodesWanted(group: Group): number {
  return group.pool.cluster.plane?.nodesWanted(nodeTemplate(group)) ?? 0;
}

/** Spreads the nodes that are wanted over the zones that would serve, smallest group first. */
function raiseTargets(pool: Pool): boolean {
  const wants = pool.groups.map(nodesWanted);
  const useful = pool.groups.filter((_, index) => wants[index]);
  const before = totalSize(pool.groups);
  for (let left = Math.max(...wants); left > 0; left--) {
    const smallest = useful.reduce((a, b) => (b.targetSize < a.targetSize ? b : a));
    smallest.targetSize++;
    if (withinLimits(smallest)) continue;
    smallest.targetSize--;
    break;
  }
  return totalSize(pool.groups) > before;
}

function withinLimits({ pool, targetSize }: Group): boolean {
  const { maxNodeCount = 0, totalMaxNodeCount } = pool.spec.autoscaling ?? {};
  const inPool = totalMaxNodeCount ? totalSize(pool.groups) <= totalMaxNodeCount : targetSize <= maxNodeCount;
  return (
    inPool &&
    withinResourceLimits(pool.cluster) &&
    !addressShortage(pool.cluster) &&
    !quotaShortage([{ pool, targetSize: 0 }])
  );
}

function withinResourceLimits(cluster: Cluster): boolean {
  const used: Record<string, number> & { cpu: number; memory: number } = { cpu: 0, memory: 0 };
  for (const { pool, targetSize } of groupsOf(cluster)) {
    const { cpus, memoryGb } = machineSize(pool.config.machineType ?? '');
    used.cpu += cpus * targetSize;
    used.memory += memoryGb * targetSize;
  }
  const { enableNodeAutoprovisioning, resourceLimits = [] } = cluster.spec.autoscaling ?? {};
  const exceeded = resourceLimits.some(
    ({ resourceType = '', maximum }) => (used[resourceType] ?? 0) > Number(maximum),
  );
  return !(enableNodeAutoprovisioning && exceeded);
}

/** Node auto-provisioning: a new pool of the smallest machine that pending pods fit on. */
function provisionPool(cluster: Cluster): boolean {
  const imageType = cluster.spec.autoscaling?.autoprovisioningNodePoolDefaults?.imageType;
  for (const machineType of PROVISIONED_TYPES) {
    const pool = newPool(cluster, {
      name: `nap-${machineType}-${randomHex(8)}`,
      config: { machineType, imageType, tags: cluster.spec.nodePoolAutoConfig?.networkTags?.tags },
      autoscaling: { enabled: true, autoprovisioned: true, maxNodeCount: 1000 },
    });
    // It joins first, so that it counts toward the cluster's limits.
    cluster.pools.set(pool.name, pool);
    if (raiseTargets(pool)) {
      beginOperation(cluster, poolCreation(pool));
      return true;
    }
    cluster.pools.delete(pool.name);
  }
  return false;
}
