import { recordFor } from '../addons/install/install.js';
import { throughOutage } from '../addons/install/patience.js';
import { installedObjects } from '../addons/install/settle.js';
import type { Workload } from '../addons/workload.js';
import type { Config } from '../config/types.js';
import type { Cluster } from '../gcloud/replies.js';
import { bindingWrite, CREATE_BINDING } from '../kube/admin-binding.js';
import { KubeError } from '../kube/kube-error.js';
import { inside } from '../model/connect.js';
import type { Session } from '../model/session.js';
import type { Contents } from '../plan/contents.js';

/** What gketest has put inside a cluster. It waits for an API that is away. */
export async function readContents(
  session: Session,
  cluster: Cluster,
  config: Config,
  workloads: Workload[],
): Promise<Contents> {
  const context = inside(session, cluster);
  const readBinding = (): Promise<string[] | undefined> =>
    bindingWrite(context.kube, session.account, session.signal).then(
      (write) => write?.args,
      // The step then says what the account lacks.
      (error) =>
        error instanceof KubeError && error.kind === 'forbidden' ? CREATE_BINDING : Promise.reject(error),
    );
  return throughOutage(context, 'look for add-ons', async () => {
    const [binding, record] = await Promise.all([readBinding(), recordFor(config, context)]);
    const found = await Promise.all(
      workloads.map((item) => installedObjects(context, item, record.get(item.key))),
    );
    return {
      binding,
      record,
      installed: workloads.filter((_item, index) => found[index]).map(({ key }) => key),
    };
  });
}
