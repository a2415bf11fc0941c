// What firewall rules are planned from.
import { GketestError } from '../errors.js';
import { listClusters } from '../gcloud/clusters.js';
import { type FirewallRule, list } from '../gcloud/compute.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Party } from '../model/firewall.js';
import { LABEL, runOf } from '../model/labels.js';
import type { Session } from '../model/session.js';
import { lookFor } from './find.js';

/** All of the project's. With some missing, nothing could be said about whose a name is. */
export async function readRules({ gcloud, signal }: Session): Promise<FirewallRule[]> {
  const { items, gap } = await list['firewall-rule'](gcloud, signal);
  if (!gap) return items;
  throw new GketestError(gap.refused ? 'environment' : 'failed', gap.message, {
    hint: gap.refused ? 'The key firewall needs roles/compute.securityAdmin.' : 'Try again.',
  });
}

/** Each of these as GKE has it now, or nothing. All but the first may have moved on to another location. */
export async function readParties(session: Session, parties: Party[]): Promise<(Cluster | undefined)[]> {
  const [own] = parties;
  const clusters =
    own && parties.length === 1
      ? [(await lookFor(session, own)).cluster ?? []].flat()
      : (await listClusters(session.gcloud, {}, session.signal)).clusters;
  const newestFirst = clusters.toSorted((a, b) => ((a.createTime ?? '') < (b.createTime ?? '') ? 1 : -1));
  return parties.map((party) =>
    newestFirst.find(
      (cluster) =>
        cluster.name === party.name &&
        runOf(cluster) === party.resourceLabels[LABEL.run] &&
        (party === own ? cluster.location === own.location : cluster.status !== 'STOPPING'),
    ),
  );
}
