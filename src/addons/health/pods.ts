import { GketestError } from '../../errors.js';
import { step } from '../../events.js';
import type { Context } from '../../kube/context.js';
import { listNodes } from '../../kube/nodes.js';
import { pollPatiently } from '../install/patience.js';
import { nodeLines, section } from '../listings.js';
import { fullName, listAll } from '../objects.js';
import { bestEffort, explainObjects } from './explain.js';
import { idlesOnAutopilot } from './placement.js';
import { type Pod, podProblem, troubledPods } from './pod-state.js';

const TIMEOUT_MS = 15 * 60_000;

/** The pods that ought to run. */
export async function listPods(ctx: Context): Promise<Pod[]> {
  const pods = await listAll<Pod>(ctx, '/api/v1/pods');
  return ctx.autopilot ? pods.filter((pod) => !idlesOnAutopilot(pod)) : pods;
}

/** Waits until every pod is Ready or completed. If they do not come, the error lists nodes and pods. */
export async function waitForPods(ctx: Context): Promise<void> {
  let waiting: Pod[] = [];
  const pending = async (signal: AbortSignal): Promise<string | undefined> => {
    waiting = troubledPods(await listPods({ ...ctx, signal }));
    const [first] = waiting;
    if (!first) return undefined;
    return `${fullName(first)} (${podProblem(first)})${waiting.length > 1 ? `, and ${waiting.length - 1} more` : ''}`;
  };
  try {
    await step(ctx.emit, 'Wait for pods', (progress) =>
      pollPatiently(ctx, { what: 'pods', timeoutMs: TIMEOUT_MS, progress }, pending),
    );
  } catch (thrown) {
    // The caller's own deadline deserves the same details as ours.
    if (!(thrown instanceof GketestError) || thrown.code !== 'timeout') throw thrown;
    const details = await bestEffort({ ...ctx, signal: new AbortController().signal }, async (inner) => [
      ...section('Nodes', nodeLines(await listNodes(inner.kube, inner.signal))),
      ...(await explainObjects(inner, waiting)),
    ]);
    throw new GketestError('timeout', thrown.message + details, {
      hint: 'Make room for these pods, or set waitFor: nodes.',
      cause: thrown,
    });
  }
}
