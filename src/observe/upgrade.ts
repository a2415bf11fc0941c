import { blockingBudgets } from '../addons/health/budgets.js';
import { messageOf } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import { inside, peekAtNodes } from '../model/connect.js';
import type { Session } from '../model/session.js';
import type { UpgradeState } from '../plan/upgrade.js';
import { countedSizes, sized } from './sizes.js';

/** An upgrade's plan needs sizes only for its order and its deadlines, so counting Nodes will do. */
export async function readUpgradeState(session: Session, cluster: Cluster): Promise<UpgradeState> {
  const nodes = await peekAtNodes(session, cluster);
  return nodes
    ? { cluster, nodes, sizes: countedSizes(cluster, nodes) }
    : { ...(await sized(session, cluster)), nodes };
}

/** The upgrade does not depend on these, so an API that is away must not stop it. */
export function readBlockingBudgets(session: Session, cluster: Cluster): Promise<string[]> {
  return blockingBudgets(inside(session, cluster)).catch((error: unknown) => {
    session.signal.throwIfAborted();
    session.emit({ type: 'warning', message: `Disruption budgets could not be read: ${messageOf(error)}` });
    return [];
  });
}
