import { memberConfigs } from '../config/members.js';
import type { Config } from '../config/types.js';
import type { Cluster } from '../gcloud/replies.js';
import { peekAtNodes } from '../model/connect.js';
import { findingsOf } from '../model/findings.js';
import { groupInfoOf, memberOf } from '../model/group.js';
import type { Target } from '../model/names.js';
import type { ClusterInfo, GroupInfo } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { onEach } from '../observe/find.js';
import { infoOf } from '../observe/info.js';
import { withSizer } from '../observe/sizes.js';
import type { Observed } from '../plan/step.js';
import { differencesOf } from '../plan/update.js';

/** With a config, each of its pools also lists the settings that a deploy would change. */
export async function status(session: Session, observed: Observed, config?: Config): Promise<ClusterInfo> {
  const { cluster } = observed;
  const nodes = await peekAtNodes(session, cluster);
  const info = infoOf(session, { ...findingsOf(observed), nodes });
  if (!config) return info;
  const needs = cluster.nodePools.map((pool) => differencesOf(config, observed, pool).map(({ key }) => key));
  return { ...info, pools: info.pools.map((pool, index) => ({ ...pool, needsUpdate: needs[index] })) };
}

/** The status of whatever a name means. */
export async function statusOf(
  session: Session,
  target: Target,
  config?: Config,
): Promise<ClusterInfo | GroupInfo> {
  const configs = config?.clusters && memberConfigs(config, config.name ?? target.name);
  const configFor = (cluster: Cluster): Config | undefined => (configs ? configs[memberOf(cluster)] : config);
  const result = await withSizer(session, target.name, (size) =>
    onEach(async (inner, cluster) => status(inner, await size(cluster), configFor(cluster)))(session, target),
  );
  return 'clusters' in result ? groupInfoOf(session, result.name, result.clusters) : result;
}
