import * as z from 'zod';
import { sleep } from '../../process/wait.js';
import { clusterPath } from '../gke/model.js';
import { parseBody } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import type { World } from '../world.js';
import {
  type ArmedFault,
  disarm,
  durationMs,
  effectOf,
  type Fault,
  faultError,
  isIn,
  strikes,
  takeFault,
} from './armed.js';
import { type Effect, FAULT_KINDS, FAULTS, type FaultClass } from './catalog.js';
import { EVENTS } from './events.js';
import { REQUEST_KINDS } from './requests.js';

const faultSchema = z.strictObject({
  kind: z.enum(FAULT_KINDS),
  location: z.string().optional(),
  cluster: z.string().optional(),
  pool: z.string().optional(),
  request: z.enum([...REQUEST_KINDS, 'read', 'change']).optional(),
  times: z.union([z.int().min(1), z.literal('always')]).optional(),
  skip: z.int().min(0).default(0),
  seconds: z.number().min(0).max(86_400).optional(),
  message: z.string().optional(),
});

/** Events that need no request happen at once, if they name none and have something to strike. */
export async function addFault(world: World, body: unknown): Promise<void> {
  const asked = parseBody(faultSchema, body);
  const { effect, times = 1 }: FaultClass = FAULTS[asked.kind];
  const lastsForSeconds = stopsRefreshes(asked) && asked.seconds !== undefined;
  const fault: ArmedFault = { times: lastsForSeconds ? 'always' : times, ...asked };
  const atOnce = !fault.request && fault.skip === 0;
  if (effect === 'revoke' && atOnce) world.tokens.clear();
  if (effect === 'status' || (stopsRefreshes(fault) && (fault.request ?? 'token') === 'token'))
    beginState(world, fault);
  const event = atOnce && !EVENTS[effect]?.needsRequest ? EVENTS[effect] : undefined;
  const struck = [...world.clusters.values()].filter(
    (cluster) =>
      event?.canStrike(cluster) &&
      isIn(cluster.location, fault.location) &&
      (fault.cluster ?? cluster.name) === cluster.name,
  );
  await Promise.all(struck.map((cluster) => event?.strike(cluster, fault)));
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
  beginTokenFaults(call);
  const cluster = world.clusters.get(clusterPath({ ...call, name: call.cluster ?? '' }));
  for (const [effect, event] of Object.entries(EVENTS)) {
    const due = cluster && event.canStrike(cluster) && takeFault(world, call, [effect as Effect]);
    if (due) await event.strike(cluster, due);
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

function stopsRefreshes(fault: Fault): boolean {
  return effectOf(fault) === 'login' || effectOf(fault) === 'token-away';
}

/** A state, as opposed to a strike, ends after its seconds. */
function beginState(world: World, fault: Fault): void {
  if (effectOf(fault) === 'login') world.tokens.clear();
  if (fault.seconds !== undefined) setTimeout(() => disarm(world, fault), durationMs(fault));
}

/** A fault of the token source that names a request waits for it, and from then on strikes refreshes. */
function beginTokenFaults(call: Call): void {
  for (const fault of call.world.faults) {
    if (!stopsRefreshes(fault) || !strikes(fault, call) || fault.skip-- > 0) continue;
    Object.assign(fault, {
      request: undefined,
      location: undefined,
      cluster: undefined,
      pool: undefined,
      skip: 0,
    });
    beginState(call.world, fault);
  }
}
