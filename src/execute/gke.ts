import PQueue from 'p-queue';
import type { Progress } from '../events.js';
import { carryOut } from '../gcloud/change.js';
import { placeKey } from '../gcloud/clusters.js';
import { deadlineMs } from '../model/session.js';
import type { GkeStep } from '../plan/step.js';
import { replaceFile } from '../process/replace-file.js';
import { withDeadline } from '../process/wait.js';
import type { Turn } from './runner.js';

/** GKE refuses more operations than this at once in a cluster, and gcloud then retries for half a minute. */
const OPERATIONS_AT_ONCE = 5;
const BASE_MINUTES = 90;
/** GKE respects a disruption budget for an hour, and then takes about ten minutes to replace the node. */
const MINUTES_PER_NODE = 75;

const slots = new Map<string, PQueue>();

/** Has GKE carry out one operation, once the cluster has room for it. */
export async function changeGke(turn: Turn, step: GkeStep): Promise<void> {
  const { session, report, reached } = turn;
  const cluster = `${session.gcloud.scope.project}/${placeKey(step.place)}`;
  const queue = slots.get(cluster) ?? new PQueue({ concurrency: OPERATIONS_AT_ONCE });
  slots.set(cluster, queue);
  const deadline = {
    timeoutMs: deadlineMs(session, BASE_MINUTES + MINUTES_PER_NODE * (step.nodes ?? 0)),
    signal: session.signal,
    waitingFor: (): string => `this step: ${step.description}`,
  };
  reached('unsent');
  await queue.add(() => {
    session.signal.throwIfAborted();
    return report((progress) => withDeadline(deadline, (signal) => send(turn, step, signal, progress)));
  });
}

async function send(
  { session, reached, reconsider }: Turn,
  step: GkeStep,
  signal: AbortSignal,
  progress: Progress,
): Promise<void> {
  const { place, secrets, pool, operationTypes: types, wait } = step;
  let mayBeTaken = false;
  reached('sent');
  try {
    await carryOut(
      { gcloud: session.gcloud, signal, progress },
      {
        location: place.location,
        command: prepared(step),
        secrets,
        operation: { cluster: place.name, pool, types },
        wait,
        onDoubt: () => {
          mayBeTaken = true;
        },
        onAccepted: () => {
          mayBeTaken = true;
          reached('accepted');
        },
        reconsider: async () => {
          const fresh = await reconsider({ ...session, signal });
          // A replacement's size was read from a pool that is gone by now.
          return fresh?.kind === 'gke' ? prepared(step.inseparable ? step : fresh) : undefined;
        },
      },
    );
  } catch (error) {
    if (!mayBeTaken && !signal.aborted) reached('refused');
    throw error;
  }
}

function prepared({ command, files = {} }: GkeStep): string[] {
  for (const [path, content] of Object.entries(files)) replaceFile(path, content);
  return command;
}
