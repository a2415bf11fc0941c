import { step } from '../events.js';
import { describePauses } from '../process/pauses.js';
import { CallQueue } from '../process/queue.js';
import { takeSlot } from '../process/shared-pace.js';
import { sleep } from '../process/wait.js';
import { clusterFolder, rateLimitOf } from './cluster-folder.js';
import type { ClusterRef, Site } from './site.js';

/**
 * All three lanes share the cluster's pace. A pause holds only `user`; the others are lines of their
 * own, so that gketest's calls and those in a pause's callback never wait behind a held one.
 */
export type Lane = 'user' | 'pause-holder' | 'own';

const PAUSE_LOOK_MS = 100;

// Shared by every handle on a cluster, so that the bound is the process's.
const queues = new Map<string, CallQueue>();

/** Runs `call` when its turn has come. */
export function inLane<T>(
  site: Site,
  ref: ClusterRef,
  { lane, signal }: { lane: Lane; signal: AbortSignal | undefined },
  call: () => Promise<T>,
): Promise<T> {
  const folder = clusterFolder(site, ref);
  const { callsPerSecond, queueSize } = rateLimitOf(site, ref);
  const key = [folder, lane, callsPerSecond, queueSize].join('\0');
  const queue =
    queues.get(key) ??
    new CallQueue({ callsPerSecond, queueSize: lane === 'own' ? Number.POSITIVE_INFINITY : queueSize });
  queues.set(key, queue);

  const heldBy = (): string | undefined => (lane === 'user' ? describePauses(folder) : undefined);
  const admit = async (): Promise<void> => {
    // A pause may begin during the wait for a slot.
    do {
      await waitOutPause(site, ref, heldBy, signal);
      await takeSlot(folder, callsPerSecond, signal);
    } while (heldBy());
  };
  return queue.add(call, { signal, admit });
}

async function waitOutPause(
  { emit }: Site,
  { name }: ClusterRef,
  heldBy: () => string | undefined,
  signal: AbortSignal | undefined,
): Promise<void> {
  const first = heldBy();
  if (!first) return;
  await step(emit, `Wait while calls to ${name} are paused: ${first}`, async (progress) => {
    for (let holders = heldBy(); holders; holders = heldBy()) {
      if (holders !== first) progress(holders);
      await sleep(PAUSE_LOOK_MS, signal);
    }
  });
}
