import { execute } from '../execute/execute.js';
import { findingsOf } from '../model/findings.js';
import type { Target } from '../model/names.js';
import type { ClusterInfo } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { infoOf } from '../observe/info.js';
import { observe } from '../observe/sizes.js';
import { inTurn, type Step } from '../plan/step.js';
import { status } from './status.js';

/** Writes a cluster's private kubeconfig afresh, and merges it into `mergeInto`. */
export async function writeKubeconfig(
  session: Session,
  target: Target,
  mergeInto: string | undefined,
): Promise<ClusterInfo> {
  const observed = await observe(session, target);
  const { cluster } = observed;
  const info = infoOf(session, findingsOf(observed));
  // gketest edits kubeconfigs itself, so these steps show an empty command.
  const edit = { place: cluster, command: [] };
  const steps = inTurn<Step>([
    { ...edit, kind: 'connect', id: 'connect', description: `Write ${info.kubeconfig}`, cluster },
    mergeInto
      ? {
          ...edit,
          kind: 'merge',
          id: 'merge',
          description: `Merge ${info.context} into ${mergeInto} and make it current`,
          path: mergeInto,
        }
      : [],
  ]);
  await execute(session, { steps });
  return session.rehearsal ? info : status(session, observed);
}
