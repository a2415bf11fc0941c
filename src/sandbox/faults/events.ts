// What GKE, or somebody else, does to a cluster unasked.
import { sleep } from '../../process/wait.js';
import { type Cluster, type Instance, instancesOf } from '../gke/model.js';
import { beginOperation } from '../gke/operations.js';
import { takeApiAway } from '../gke/outage.js';
import { toApiError } from '../server/api-error.js';
import { durationMs, type Fault } from './armed.js';
import type { Effect } from './catalog.js';

interface ClusterEvent {
  canStrike(cluster: Cluster): boolean;
  /** Resolves once the event has begun. */
  strike(cluster: Cluster, fault: Fault): unknown;
  /** It means nothing except just before a request. */
  needsRequest?: boolean;
}

function nodeToRepair(cluster: Cluster, { pool }: Partial<Fault> = {}): Instance | undefined {
  const instances = instancesOf(cluster);
  return instances.find(({ group }) => group.pool.name === pool) ?? instances[0];
}

export const EVENTS: Partial<Record<Effect, ClusterEvent>> = {
  outage: {
    canStrike: (cluster) => cluster.plane !== undefined,
    async strike(cluster, fault) {
      const bringBack = await takeApiAway(cluster);
      sleep(durationMs(fault)).then(bringBack).catch(toApiError);
    },
  },
  'own-operation': {
    canStrike: (cluster) => cluster.running.size === 0,
    strike: (cluster, fault) =>
      beginOperation(cluster, { type: 'REPAIR_CLUSTER', work: () => sleep(durationMs(fault)) }),
  },
  'node-repair': {
    canStrike: (cluster) => cluster.running.size === 0 && nodeToRepair(cluster) !== undefined,
    strike(cluster, fault) {
      const node = nodeToRepair(cluster, fault);
      const target = { pool: node?.group.pool.name, node: node?.name };
      beginOperation(cluster, { type: 'AUTO_REPAIR_NODES', ...target, work: () => sleep(durationMs(fault)) });
    },
  },
  'rival-labels': {
    needsRequest: true,
    canStrike: () => true,
    strike({ spec }) {
      const writes = Number(spec.resourceLabels?.['rival-writes'] ?? 0) + 1;
      spec.resourceLabels = { ...spec.resourceLabels, 'rival-writes': String(writes) };
    },
  },
};
