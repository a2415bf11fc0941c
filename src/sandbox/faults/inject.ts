import * as z from 'zod';
import { sleep } from '../../process/wait.js';
import { type Cluster, clusterPath } from '../gke/model.js';
import { beginOperation } from '../gke/operations.js';
import { takeApiAway } from '../gke/outage.js';
import { parseBody, toApiError } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import type { World } from '../world.js';
import { durationMs, effectOf, type Fault, faultError, isIn, takeFault } from './armed.js';
import { FAULT_KINDS, REQUEST_KINDS } from './catalog.js';

const faultSchema = z.strictObject({
  kind: z.enum(FAULT_KINDS),
  location: z.string().optional(),
  cluster: z.string().optional(),
  pool: z.string().optional(),
  request: z.enum([...REQUEST_KINDS, 'read', 'change']).optional(),
  times: z.union([z.int().min(1), z.literal('always')]).default(1),
  skip: z.int().min(0).default(0),
  seconds: z.number().min(0).max(86_400).optional(),
  message: z.string().optional(),
});

/** Events that need no request happen at once, if they name none and have something to strike. */
export async function addFault(world: World, body: unknown): Promise<void> {
  const fault = parseBody(faultSchema, body);
  const effect = effectOf(fault);
  const atOnce = !fault.request && fault.skip === 0;
  if (effect === 'login' || (effect === 'revoke' && atOnce)) world.tokens.clear();
  const struck = [...world.clusters.values()].filter(
    (cluster) =>
      atOnce &&
      canStrike(effect, cluster) &&
      isIn(cluster.location, fault.location) &&
      (fault.cluster ?? cluster.name) === cluster.name,
  );
  await Promise.all(struck.map((cluster) => strike(fault, cluster)));
  if (struck.length > 0 || (effect === 'revoke' && atOnce)) {
    if (fault.times === 1) return;
    if (fault.times !== 'always') fault.times--;
  }
  world.faults.push(fault);
}

/** Answers a call as the armed faults have it. No response means a dropped connection. */
export async function underFaults(
  call: Call,
  carryOut: () => Promise<Response>,
): Promise<Response | undefined> {
  const { world } = call;
  if (takeFault(world, call, ['revoke'])) world.tokens.clear();
  const cluster = world.clusters.get(clusterPath({ ...call, name: call.cluster ?? '' }));
  for (const effect of ['outage', 'own-operation'] as const) {
    const event = cluster && canStrike(effect, cluster) && takeFault(world, call, [effect]);
    if (event) await strike(event, cluster);
  }
  const fault = takeFault(world, call, ['refuse', 'lose', 'drop', 'delay']);
  if (!fault) return carryOut();
  const effect = effectOf(fault);
  const response = effect === 'refuse' ? undefined : await carryOut();
  if (effect === 'drop') return undefined;
  if (effect !== 'delay') return faultError(fault, call).toResponse();
  await sleep(durationMs(fault));
  return response;
}

function canStrike(effect: string, cluster: Cluster): boolean {
  if (effect === 'outage') return cluster.plane !== undefined;
  return effect === 'own-operation' && cluster.running.size === 0;
}

/** Resolves once the event has begun. */
async function strike(fault: Fault, cluster: Cluster): Promise<void> {
  if (effectOf(fault) === 'own-operation') {
    beginOperation(cluster, { type: 'REPAIR_CLUSTER', work: () => sleep(durationMs(fault)) });
    return;
  }
  const bringBack = await takeApiAway(cluster);
  sleep(durationMs(fault)).then(bringBack).catch(toApiError);
}
