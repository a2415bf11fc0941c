// Keeps gc and extend from both succeeding. gcloud writes labels without comparing, so neither can take a lock:
// each writes, waits until a write based on an earlier read must have landed, and reads whose write has stayed.
import { step } from '../events.js';
import { execute } from '../execute/execute.js';
import type { Cluster } from '../gcloud/replies.js';
import { isCollected, isExpired, LABEL } from '../model/labels.js';
import { planContext, type Session } from '../model/session.js';
import { requireCluster } from '../observe/find.js';
import { labelSteps } from '../plan/expiry.js';
import type { Plan } from '../plan/step.js';
import { sleep } from '../process/wait.js';
import type { Doomed } from './doomed.js';

/** Well over the time from gketest's read of a cluster until its next request reaches GKE. */
const CROSSING_MS = 10_000;

function letRequestsLand({ emit, signal }: Session, description: string): Promise<void> {
  return step(emit, description, () => sleep(CROSSING_MS, signal));
}

/** gc's side, before it takes anything out of a cluster. False if `extend` cannot be told, so that nothing may be. */
export async function announceCollection(session: Session, doomed: Doomed): Promise<boolean> {
  const { name } = doomed.place;
  const replan = async (inner: Session): Promise<Plan> => {
    const cluster = await doomed.read(inner);
    const label = { [LABEL.collecting]: cluster?.resourceLabels[LABEL.expires] };
    const steps = cluster ? labelSteps(planContext(inner, cluster), cluster, label) : [];
    return {
      steps: steps.map((each) => ({
        ...each,
        description: `Label ${name} as being collected`,
        optional: true,
      })),
    };
  };
  await execute(session, await replan(session), { replan });
  if (session.rehearsal) return true;
  await letRequestsLand(session, `Wait for any extend of ${name}`);
  const cluster = await doomed.read(session);
  const message = `Cluster ${name} could not be labelled ${LABEL.collecting}, so its load balancers may be left behind.`;
  if (cluster && !isCollected(cluster)) session.emit({ type: 'warning', message });
  return cluster !== undefined && isCollected(cluster);
}

/** extend's side, after its write. Gives the cluster as it is once a gc that saw the old expiry would show. */
export async function outlastCollection(session: Session, before: Cluster, after: Cluster): Promise<Cluster> {
  if (session.rehearsal || !isExpired(before, session.gcloud.clock.now())) return after;
  await letRequestsLand(session, `Wait for any gc of ${before.name}, which had expired`);
  return requireCluster(session, before);
}
