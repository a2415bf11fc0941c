import { cloudNow } from '../clock.js';
import { randomHex } from '../ids.js';
import type { Machine } from '../kubernetes/contract.js';
import { type Group, type Instance, isAutopilot, type Pool } from './model.js';
import { addressShortage } from './network.js';
import { nodeTemplate } from './node-template.js';
import { nodeMetrics } from './progress.js';
import { checkQuota } from './quotas.js';
import type { Stretch, Timeline } from './timeline.js';

const MOST_NODES_AT_ONCE = 20;
// A machine boots for most of its operation before its Node appears.
const BOOT_SHARE = 0.6;

export function newGroup(pool: Pool, zone: string, targetSize: number): Group {
  const baseName = `${isAutopilot(pool.cluster) ? 'gk3' : 'gke'}-${pool.cluster.name.slice(0, 16)}-${pool.name.slice(0, 16)}-${randomHex(8)}`;
  return { pool, zone, baseName, instances: new Set(), targetSize };
}

function machineOf({ group, name, version }: Instance, readyAfterMs: number): Machine {
  const providerId = `gce://${group.pool.cluster.project}/${group.zone}/${name}`;
  return { ...nodeTemplate(group), name, version, providerId, readyAfterMs };
}

async function addInstances(group: Group, count: number, bootMs = 0): Promise<void> {
  const { cluster, version, generation } = group.pool;
  const names = new Set([...group.instances].map(({ name }) => name));
  const added: Instance[] = [];
  while (added.length < count) {
    const name = `${group.baseName}-${randomHex(4)}`;
    if (!names.has(name))
      added.push({ group, name, version, generation, createdAt: cloudNow(cluster.world) });
    names.add(name);
  }
  for (const instance of added) group.instances.add(instance);
  const readyAfterMs = bootMs + cluster.world.settings.nodeReadySeconds * 1000;
  if (count > 0) await cluster.plane?.addMachines(added.map((instance) => machineOf(instance, readyAfterMs)));
}

/** `drain` is how GKE retires a node; `abrupt` is Compute Engine's way, which leaves the Node behind. */
export async function removeInstances(
  instances: Instance[],
  how: 'drain' | 'delete' | 'abrupt',
): Promise<void> {
  await Promise.all(
    instances.map(async (instance) => {
      const { cluster } = instance.group.pool;
      const timeoutMs = cluster.world.settings.drainSeconds * 1000;
      if (how === 'drain') await cluster.plane?.drain(instance.name, { timeoutMs });
      instance.group.instances.delete(instance);
      await cluster.plane?.removeMachine(instance.name, { keepNode: how === 'abrupt' });
    }),
  );
}

/** Adds the machines that a group lacks. */
export function fillGroup(group: Group, bootMs = 0): Promise<void> {
  return addInstances(group, group.targetSize - group.instances.size, bootMs);
}

export function surplusOf(group: Group): Instance[] {
  return [...group.instances].slice(group.targetSize);
}

/** Brings groups to their target sizes within a stretch of an operation. */
export async function reachTargets(groups: Group[], stretch: Stretch): Promise<void> {
  await stretch.reach(BOOT_SHARE);
  const grows = groups.find((group) => group.targetSize > group.instances.size);
  const shortage = grows && addressShortage(grows.pool.cluster);
  if (shortage) throw shortage;
  await Promise.all([
    removeInstances(groups.flatMap(surplusOf), 'drain'),
    ...groups.map((group) => fillGroup(group, stretch.remainingMs())),
  ]);
}

/** A surge upgrade: replaces the pool's outdated machines in batches, zone by zone. */
export async function replaceOutdated(pool: Pool, timeline: Timeline): Promise<void> {
  const { maxSurge = 0, maxUnavailable = 0 } = pool.spec.upgradeSettings ?? {};
  const batchSize = Math.min(maxSurge + maxUnavailable, MOST_NODES_AT_ONCE);
  const outdated = (group: Group): Instance[] =>
    [...group.instances].filter(({ generation }) => generation !== pool.generation);
  const total = pool.groups.flatMap(outdated).length;
  timeline.report(() => nodeMetrics(total, total - pool.groups.flatMap(outdated).length));
  if (total === 0) return timeline.spend('update');
  for (const group of pool.groups) {
    while (outdated(group).length > 0) {
      const batch = outdated(group).slice(0, batchSize);
      await timeline.spend('upgradeNode', async (stretch) => {
        const surge = Math.min(maxSurge, batch.length);
        checkQuota([{ pool, targetSize: surge }], 'late');
        await addInstances(group, surge);
        await stretch.reach(0.5);
        await removeInstances(batch, 'drain');
        await fillGroup(group, stretch.remainingMs());
      });
    }
  }
}

/** Gives the pool's Nodes its labels and taints, in place. */
export async function refreshNodes(pool: Pool): Promise<void> {
  const instances = pool.groups.flatMap((group) => [...group.instances]);
  await pool.cluster.plane?.updateMachines(instances.map((instance) => machineOf(instance, 0)));
}

/** New zones get as many machines as the pool's others have on average. */
export async function moveToZones(pool: Pool, zones: string[], stretch: Stretch): Promise<void> {
  const size = Math.round(pool.groups.reduce((sum, group) => sum + group.targetSize, 0) / pool.groups.length);
  const added = zones.filter((zone) => !pool.groups.some((group) => group.zone === zone));
  pool.groups.push(...added.map((zone) => newGroup(pool, zone, size)));
  for (const group of pool.groups) if (!zones.includes(group.zone)) group.targetSize = 0;
  await reachTargets(pool.groups, stretch);
  pool.groups = pool.groups.filter((group) => zones.includes(group.zone));
}
