import { listClusters, readServerConfig } from '../gcloud/clusters.js';
import { isGketests } from '../model/labels.js';
import type { ClusterList, VersionList } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { summaryOf } from '../observe/info.js';
import { versionList } from '../plan/cluster/versions.js';

export async function list(session: Session, location: string | undefined): Promise<ClusterList> {
  const { clusters, unreachable } = await listClusters(session.gcloud, { location }, session.signal);
  return { clusters: clusters.filter(isGketests).map((cluster) => summaryOf(session, cluster)), unreachable };
}

export async function versions(session: Session, location: string): Promise<VersionList> {
  return versionList(await readServerConfig(session.gcloud, location, session.signal));
}
