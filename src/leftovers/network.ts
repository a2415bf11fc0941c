// Finds what is left of a cluster's load balancers. These are listed, never deleted: they may be shared.
import {
  listFirewallRules,
  listForwardingRules,
  listTargetPools,
  type NetworkResource,
} from '../gcloud/network-resources.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Leftover } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { shellLine } from '../process/quote.js';
import type { Balancer } from './inventory.js';

const SERVICE_RULE = /^k8s-fw-(a[0-9a-f]{31})$/;

/**
 * A Service's parts are named after its UID, and its firewall rule targets the cluster's node tag, which
 * still finds them when the Services could not be read. GKE itself removes the rules named `gke-…`.
 */
export async function findNetworkLeftovers(
  session: Session,
  cluster: Cluster,
  balancers: Balancer[],
): Promise<Leftover[]> {
  const { gcloud, signal } = session;
  const known = balancers.map(({ uid }) => `a${uid.replaceAll('-', '')}`.slice(0, 32));
  const rules = (await listFirewallRules(gcloud, signal)).items.filter(
    ({ name, targetTags }) =>
      known.includes(SERVICE_RULE.exec(name)?.[1] ?? '') ||
      (!name.startsWith('gke-') && targetTags.some((tag) => isNodeTag(tag, cluster))),
  );
  const names = new Set([...known, ...rules.flatMap(({ name }) => SERVICE_RULE.exec(name)?.[1] ?? [])]);
  const named = async (list: typeof listTargetPools): Promise<NetworkResource[]> =>
    names.size === 0 ? [] : (await list(gcloud, signal)).items.filter(({ name }) => names.has(name));
  const [forwarding, pools] = await Promise.all([named(listForwardingRules), named(listTargetPools)]);
  return [
    ...forwarding.map((resource) => leftoverOf(session, 'forwarding-rule', resource)),
    ...pools.map((resource) => leftoverOf(session, 'target-pool', resource)),
    ...rules.map((resource) => leftoverOf(session, 'firewall-rule', resource)),
  ];
}

/** `gke-NAME-HASH-node`, where a long name is cut short and the hash is the start of the cluster's id. */
function isNodeTag(tag: string, { name, id }: Cluster): boolean {
  const [, start, hash] = /^gke-(.+)-([0-9a-f]{8})-node$/.exec(tag) ?? [];
  return start !== undefined && name.startsWith(start) && hash === id?.slice(0, 8);
}

function leftoverOf(
  { gcloud }: Session,
  kind: Leftover['kind'],
  { name, location }: NetworkResource,
): Leftover {
  const scope = location === 'global' ? [] : [`--region=${location}`];
  const command = [
    'gcloud',
    'compute',
    `${kind}s`,
    'delete',
    name,
    ...scope,
    `--project=${gcloud.scope.project}`,
  ];
  return { kind, name, location, reason: `GKE left it behind. To delete it: ${shellLine(command)}` };
}
