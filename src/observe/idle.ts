import { step } from '../events.js';
import { waitUntilIdle } from '../gcloud/change.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { deadlineMs, type Session } from '../model/session.js';
import { sleep, withDeadline } from '../process/wait.js';
import { lookFor } from './find.js';

export function isBusy({ status, nodePools }: Cluster): boolean {
  const statuses = [status, ...nodePools.map((pool) => pool.status)];
  return statuses.some((value) => ['PROVISIONING', 'RECONCILING', 'STOPPING'].includes(value));
}

/** The cluster once GKE has finished with it, which is nothing if it was being deleted. A dry run foresees that. */
export async function onceIdle(session: Session, cluster: Cluster): Promise<Cluster | undefined> {
  if (!isBusy(cluster)) return cluster;
  const going = cluster.status === 'STOPPING';
  if (session.rehearsal) {
    const message = `GKE is ${going ? 'deleting' : 'at work on'} ${cluster.name}. These steps follow once it has finished.`;
    session.emit({ type: 'note', message });
    return going ? undefined : cluster;
  }
  await waitOutOperations(session, cluster);
  const { cluster: after } = await lookFor(session, cluster);
  if (after?.status !== 'STOPPING') return after;
  await sleep(1000, session.signal);
  return onceIdle(session, after);
}

/** Waits for whatever GKE is doing to a cluster: an interrupted call's work, or its own. */
export async function waitOutOperations(session: Session, place: Place): Promise<void> {
  await step(session.emit, `Wait for GKE to finish its work on ${place.name}`, (progress) => {
    const waitingFor = (): string => `GKE to finish its work on ${place.name}`;
    return withDeadline(
      { timeoutMs: deadlineMs(session, 240), signal: session.signal, waitingFor },
      (signal) => waitUntilIdle({ gcloud: session.gcloud, signal, progress }, place),
    );
  });
}
