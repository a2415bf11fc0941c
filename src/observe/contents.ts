import { throughOutage } from '../addons/install/patience.js';
import { fetchObjects, type KubeObject } from '../addons/objects.js';
import { type InstallRecord, isCurrent, readRecord } from '../addons/record.js';
import type { Workload } from '../addons/workload.js';
import type { Config } from '../config/types.js';
import type { Cluster } from '../gcloud/replies.js';
import { bindingWrite, CREATE_BINDING } from '../kube/admin-binding.js';
import type { Context } from '../kube/context.js';
import { KubeError } from '../kube/kube-error.js';
import { inside } from '../model/connect.js';
import type { Session } from '../model/session.js';
import type { Contents } from '../plan/contents.js';

/** The kubectl call that would bind the account, unless it is bound. */
export function readBinding(session: Session, cluster: Cluster): Promise<string[] | undefined> {
  return bindingWrite(inside(session, cluster).kube, session.account, session.signal).then(
    (write) => write?.args,
    // The step then says what the account lacks.
    (error) => (isForbidden(error) ? CREATE_BINDING : Promise.reject(error)),
  );
}

/** What gketest has put inside a cluster. It waits for an API that is away. */
export async function readContents(
  session: Session,
  cluster: Cluster,
  config: Config,
  workloads: Workload[],
): Promise<Contents> {
  const context = inside(session, cluster);
  return throughOutage(context, 'look for add-ons', async () => {
    const [binding, record] = await Promise.all([readBinding(session, cluster), recordFor(config, context)]);
    const live = await Promise.all(workloads.map((workload) => installedObjects(context, workload, record)));
    return { binding, record, installed: new Map(workloads.map(({ key }, index) => [key, live[index]])) };
  });
}

/** A config that puts nothing in the cluster needs no right to read the record. */
function recordFor({ addons = {}, pools }: Config, context: Context): Promise<InstallRecord> {
  const needed =
    Object.keys(addons).length > 0 || Object.values(pools).some((pool) => pool.bootstrap || pool.allowedPods);
  return readRecord(context).catch((error) =>
    !needed && isForbidden(error) ? new Map() : Promise.reject(error),
  );
}

function isForbidden(error: unknown): boolean {
  return error instanceof KubeError && error.kind === 'forbidden';
}

/** The workload's live objects, if this version of it is installed and none of them has gone. */
async function installedObjects(
  context: Context,
  workload: Workload,
  record: InstallRecord,
): Promise<KubeObject[] | undefined> {
  const entry = record.get(workload.key);
  if (!entry || !isCurrent(entry, workload)) return undefined;
  const live = await fetchObjects(context, entry.objects ?? []);
  const present = live.flatMap((object) => (object && !object.metadata.deletionTimestamp ? [object] : []));
  return present.length === live.length ? present : undefined;
}
