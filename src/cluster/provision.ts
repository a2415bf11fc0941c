import { waitForPods } from '../addons/health/pods.js';
import { installWorkloads } from '../addons/install/install.js';
import type { Config } from '../config/types.js';
import { waitingOn } from '../events.js';
import { type Execution, execute } from '../execute/execute.js';
import type { Cluster } from '../gcloud/replies.js';
import { connect, serverOf } from '../model/connect.js';
import { accessOf } from '../model/labels.js';
import type { Session } from '../model/session.js';
import { type Step, stepsOf } from '../plan/step.js';
import { abortable, ahead, gate, sideBySide, withScope } from '../process/wait.js';
import { bindAdmin } from './admin-binding.js';
import { changeAndSettle, type Outcome, type Settled } from './settle.js';

export interface Provisioning extends Execution {
  /** The cluster before these phases. It is read while they start. */
  cluster(session: Session): Promise<Cluster>;
  /** What the pools should have once the phases are done. */
  outcome(session: Session, before: Cluster): Promise<Outcome>;
  /** As far as it is known without `cluster`. */
  known?: Cluster | undefined;
}

/**
 * Brings a cluster that exists to the point where tests can start. Pools come up on one side;
 * credentials, the role binding and add-ons go ahead on the other.
 */
export function provision(outer: Session, config: Config, provisioning: Provisioning): Promise<Settled> {
  const { place, known } = provisioning;
  const waitFor = config.waitFor ?? (known ? accessOf(known).waitFor : 'nodes');
  const pause = stepsOf(provisioning).some(({ harmless }) => !harmless)
    ? `changing the pools of ${place.name}`
    : undefined;
  const { opened: nodesReady, open: onNodesReady } = gate();
  // A new endpoint has its name before it answers.
  const endpoint = gate();
  if (!stepsOf(provisioning).some(({ opensEndpoint }) => opensEndpoint)) endpoint.open();
  const onDone = ({ opensEndpoint }: Step): void => {
    if (opensEndpoint) endpoint.open();
  };

  return withScope(outer.signal, async ({ signal }) => {
    const session = { ...outer, signal };
    const before = ahead(provisioning.cluster(session));
    const connected = ahead(
      before.then((cluster) => {
        const pointless = waitFor === 'none' && !serverOf(cluster, config.endpoint);
        return pointless ? undefined : connect(session, cluster, config);
      }),
    );
    let settled!: Settled;
    await sideBySide(signal, [
      async (inner) => {
        const side = { ...session, signal: inner };
        settled = await changeAndSettle(side, { place, pause, waitFor, onNodesReady }, async () => {
          await execute(side, { ...provisioning, onDone });
          await connected;
          return provisioning.outcome(side, await before);
        });
      },
      async (inner) => {
        const kube = await connected;
        if (!kube || waitFor === 'none') return;
        const side = { ...session, signal: inner };
        const context = { kube, env: session.site.env, emit: session.emit, signal: inner };
        await abortable(endpoint.opened, inner);
        await bindAdmin(side, kube);
        await installWorkloads(config, context, { nodesReady });
        if (waitFor !== 'pods') return;
        await abortable(nodesReady, inner);
        await waitingOn(session.emit, 'nodes', () => waitForPods(context));
      },
    ]);
    return settled;
  });
}
