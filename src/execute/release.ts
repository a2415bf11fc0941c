import { placeKey } from '../gcloud/clusters.js';
import { list } from '../gcloud/compute.js';
import { inside } from '../model/connect.js';
import { readInventory } from '../observe/inventory.js';
import type { StepOf } from '../plan/step.js';
import { poll } from '../process/wait.js';
import type { Turn } from './runner.js';

const TIMEOUT_MS = 3 * 60_000;

/** Waits until GKE has removed what deleted Services and Ingresses had in the cloud. */
export function waitForRelease(
  { session, report }: Turn,
  { place, balancers }: StepOf<'release'>,
): Promise<void> {
  const { gcloud } = session;
  // An operator may make a Service again at once. Waiting would not help with that one, which has another UID.
  const uids = new Set(balancers.map(({ uid }) => uid));
  const groups = new Set(balancers.flatMap(({ endpointGroups }) => endpointGroups.map(placeKey)));
  const pending = async (signal: AbortSignal): Promise<string | undefined> => {
    const inventory = await readInventory(inside(session, place).kube, gcloud.scope.project, signal);
    const held = inventory.balancers
      .filter(({ uid, held }) => held && uids.has(uid))
      .map(({ object }) => object);
    if (held.length > 0 || groups.size === 0) return held.join(', ') || undefined;
    // No finalizer holds a Service for its endpoint groups.
    const { items } = await list['network-endpoint-group'](gcloud, signal);
    return items.find((group) => groups.has(placeKey(group)))?.name;
  };
  const patience = {
    what: 'GKE to release them',
    timeoutMs: TIMEOUT_MS,
    signal: session.signal,
    maxIntervalMs: 10_000,
  };
  return report((progress) => poll({ ...patience, progress }, pending));
}
