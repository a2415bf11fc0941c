import type { Context } from '../../kube/context.js';
import { NotYet } from '../install/refusals.js';
import { deleteObjects, listAll, type Metadata } from '../objects.js';

/** A revision that has been pending for less may belong to a helm that is still running. */
const PENDING_GRACE_SECONDS = 60;

/**
 * A helm that was killed leaves a pending revision, which blocks every later one. After a failed first
 * install, helm would upgrade and skip the chart's install hooks. Forgetting those revisions cures both;
 * the release's objects stay, and helm adopts them.
 */
export async function clearStuckRelease(ctx: Context, release: string, namespace: string): Promise<void> {
  const secrets = await listAll<{ metadata: Metadata }>(ctx, `/api/v1/namespaces/${namespace}/secrets`, {
    labelSelector: `owner=helm,name=${release}`,
  });
  const revisions = secrets.map(({ metadata }) => {
    const { status = '', modifiedAt, createdAt } = metadata.labels ?? {};
    const age = Date.now() / 1000 - Number(modifiedAt ?? createdAt ?? 0);
    return { metadata, status, age, pending: /^pending-|^uninstalling$/.test(status) };
  });
  if (revisions.some(({ pending, age }) => pending && Math.abs(age) < PENDING_GRACE_SECONDS)) {
    throw new NotYet(`another helm may be working on release ${release}`);
  }
  const everDeployed = revisions.some(({ status }) => ['deployed', 'superseded'].includes(status));
  const stuck = revisions.filter(({ pending, status }) => pending || (status === 'failed' && !everDeployed));
  if (stuck.some(({ pending }) => pending)) {
    ctx.emit({
      type: 'note',
      message: `Release ${release} was left pending by an earlier run; resuming it.`,
    });
  }
  await deleteObjects(
    ctx,
    stuck.map(({ metadata }) => ({ apiVersion: 'v1', kind: 'Secret', metadata })),
  );
}
