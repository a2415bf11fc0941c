import { join } from 'node:path';
import { GketestError, toGketestError } from '../errors.js';
import { execute, mayHaveHappened } from '../execute/execute.js';
import { waitForSuccessor } from '../execute/machines.js';
import type { Fates } from '../execute/runner.js';
import { type Machine, resizeGroupCommand } from '../gcloud/instance-groups.js';
import type { Cluster } from '../gcloud/replies.js';
import { clusterFolder } from '../kube/cluster-folder.js';
import { connect } from '../model/connect.js';
import type { NodeReplacement } from '../model/reports.js';
import type { ReplaceSettings } from '../model/requests.js';
import { assertMayChange, assertStays, planContext, refOf, type Session } from '../model/session.js';
import { findMachine, newMachineOf } from '../observe/machines.js';
import { assertOwnNodes } from '../plan/cluster/autopilot.js';
import { removalSteps, replacementSteps } from '../plan/machines.js';
import { withFileLock } from '../process/file-lock.js';
import { shellLine } from '../process/quote.js';

const LOCK_STALE_MS = 5 * 60_000;

/** Deletes a node's machine and leaves its pool one short. */
export async function deleteInstance(session: Session, cluster: Cluster, name: string): Promise<void> {
  assertMayChange(session, cluster);
  assertOwnNodes(cluster, 'delete a machine');
  await execute(session, {
    steps: removalSteps(planContext(session, cluster), await findMachine(session, cluster, name)),
  });
}

export async function replaceNode(
  session: Session,
  cluster: Cluster,
  name: string,
  { drain, wait }: ReplaceSettings,
): Promise<NodeReplacement> {
  assertMayChange(session, cluster);
  assertStays(cluster);
  assertOwnNodes(cluster, 'replace a node');
  await connect(session, cluster);
  // Two replacements side by side would read the same size and grow the group only once.
  const lock = join(clusterFolder(session.kubeSite, refOf(session, cluster)), 'machines.lock');
  const { machine, named } = await withFileLock(
    lock,
    { staleMs: LOCK_STALE_MS, signal: session.signal },
    async () => {
      const found = await findMachine(session, cluster, name);
      const fates: Fates = new Map();
      const steps = replacementSteps(planContext(session, cluster), found, drain);
      await execute(session, { steps }, { fates }).catch((cause: unknown) => {
        const deletion = fates.get('delete-machine');
        throw deletion && mayHaveHappened(deletion) ? leftShort(session, found, cause) : cause;
      });
      return { machine: found, named: await newMachineOf(session, found) };
    },
  );
  const newNode =
    wait === false || session.rehearsal ? named : await waitForSuccessor(session, cluster, machine, named);
  return {
    name: cluster.name,
    pool: machine.pool,
    zone: machine.group.zone,
    oldNode: name,
    newNode: newNode ?? null,
  };
}

function leftShort({ gcloud }: Session, { pool, group, siblings }: Machine, cause: unknown): GketestError {
  const { code, message } = toGketestError(cause);
  return new GketestError(code, `${message}\nPool ${pool} may be one node short in ${group.zone}.`, {
    hint: shellLine(resizeGroupCommand(gcloud.scope, group, siblings.length)),
    cause,
  });
}
