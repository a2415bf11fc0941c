import { execute } from '../execute/execute.js';
import { ClaimLost } from '../execute/stock.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Session } from '../model/session.js';
import { isHandedOver, type Standing } from '../model/stock.js';
import { planRetirement } from '../plan/stock.js';
import { deleteCluster } from './deletion.js';

/** Deletes a cluster of a stock by winning its claim. False if a job has it, or it is gone. */
export async function retire(session: Session, standing: Standing, wait = true): Promise<boolean> {
  try {
    await execute(session, planRetirement(standing));
  } catch (error) {
    if (error instanceof ClaimLost) return false;
    throw error;
  }
  // The claim alone is no proof: a job's tests may have deleted it, and then ours was made afresh.
  const mayDelete = (cluster: Cluster): boolean =>
    !isHandedOver(cluster) && (standing.cluster.status !== 'ERROR' || cluster.status === 'ERROR');
  const { status } = await deleteCluster(session, standing.cluster, { mayDelete, wait });
  return status !== 'absent';
}
