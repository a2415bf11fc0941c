import type { WaitFor } from '../config/types.js';
import { type Expectation, waitForNodes } from '../execute/readiness.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { Kube } from '../kube/kube.js';
import type { NodeState } from '../kube/nodes.js';
import { refOf, type Session } from '../model/session.js';
import { requireCluster } from '../observe/find.js';
import { ahead, withScope } from '../process/wait.js';

export interface Outcome {
  expectations: Expectation[];
  /** The cluster, if it was read after the last change. */
  cluster?: Cluster | undefined;
}

export interface Settling {
  place: Place;
  /** What users' calls are held for. Without it, they are not held. */
  pause: string | undefined;
  waitFor: WaitFor;
  onNodesReady?: (() => void) | undefined;
}

export interface Settled {
  cluster: Cluster;
  nodes: NodeState[] | undefined;
  expectations: Expectation[];
}

/** Makes changes under a pause, which lasts until the nodes are as expected and the API is stable. */
export function changeAndSettle(
  session: Session,
  settling: Settling,
  change: () => Promise<Outcome>,
): Promise<Settled> {
  const { place, pause, waitFor, onNodesReady } = settling;
  const kube = new Kube(session.kubeSite, refOf(session, place));
  return withScope(session.signal, async ({ signal }) => {
    const work = async (): Promise<Settled> => {
      const { expectations, cluster } = await change();
      const after = cluster ?? ahead(requireCluster({ ...session, signal }, place));
      const skipsNodes = waitFor === 'none' || waitFor === 'api';
      const ready = skipsNodes ? undefined : await waitForNodes(session, kube, place, expectations);
      onNodesReady?.();
      if (waitFor !== 'none') await kube.waitUntilStable({ signal });
      return { expectations, nodes: undefined, ...ready, cluster: await after };
    };
    return pause ? kube.pause(pause, work, { signal, settle: false }) : work();
  });
}
