// Finds what is left of a cluster in its network. These are listed, never deleted: they may be shared.
import { projectIn, regionOf } from '../config/location.js';
import type { Place } from '../gcloud/clusters.js';
import { computeArguments, list } from '../gcloud/compute.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Belongings } from '../model/belongings.js';
import type { Leftover } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { shellLine } from '../process/quote.js';

type Kind = 'forwarding-rule' | 'target-pool' | 'firewall-rule' | 'network-endpoint-group' | 'subnet';

const SERVICE_RULE = /^k8s-fw-(a[0-9a-f]{31})$/;

/**
 * A Service's parts are named after its UID, and its firewall rule targets GKE's node tag, which
 * still finds them when the Services could not be read. GKE itself removes the rules named `gke-…`.
 */
export async function observeNetwork(
  { gcloud, signal, emit }: Session,
  { cluster, inventory, rules }: Belongings,
): Promise<Leftover[]> {
  const balancers = inventory?.balancers ?? [];
  const known = balancers.map(({ uid }) => `a${uid.replaceAll('-', '')}`.slice(0, 32));
  const left = rules.items.filter(
    ({ name, targetTags }) =>
      known.includes(SERVICE_RULE.exec(name)?.[1] ?? '') ||
      (!name.startsWith('gke-') && targetTags.some((tag) => isGkesTag(tag, cluster))),
  );
  const parts = [...known, ...left.flatMap(({ name }) => SERVICE_RULE.exec(name)?.[1] ?? [])];
  const leftover = (kind: Kind, { name, location }: Place): Leftover => {
    const command = [
      'gcloud',
      ...computeArguments(kind, 'delete', { name, location }),
      `--project=${gcloud.scope.project}`,
    ];
    return { kind, name, location, reason: `GKE left it behind. To delete it: ${shellLine(command)}` };
  };
  const among = async (kind: Kind, names: string[]): Promise<Leftover[]> => {
    if (names.length === 0) return [];
    const { items, gap } = await list[kind](gcloud, signal);
    if (gap)
      emit({
        type: 'warning',
        message: `Cluster ${cluster.name} may leave ${[...new Set(names)].join(', ')} behind. ${gap.message}`,
      });
    const isNear = ({ location }: Place): boolean => regionOf(location) === regionOf(cluster.location);
    return items
      .filter((item) => names.includes(item.name) && isNear(item))
      .map((item) => leftover(kind, item));
  };
  const found = await Promise.all([
    among('forwarding-rule', parts),
    among('target-pool', parts),
    left.map((rule) => leftover('firewall-rule', rule)),
    among(
      'network-endpoint-group',
      balancers.flatMap(({ endpointGroups }) => endpointGroups.map(({ name }) => name)),
    ),
    among('subnet', madeSubnet(cluster)),
  ]);
  return found.flat();
}

/** `gke-NAME-HASH-node`, where a long name is cut short and the hash is the start of the cluster's id. */
function isGkesTag(tag: string, { name, id }: Cluster): boolean {
  const [, start, hash] = /^gke-(.+)-([0-9a-f]{8})-node$/.exec(tag) ?? [];
  return start !== undefined && name.startsWith(start) && hash === id?.slice(0, 8);
}

function madeSubnet({ subnetwork = '', ipAllocationPolicy, id = '' }: Cluster): string[] {
  return ipAllocationPolicy?.createSubnetwork || subnetwork.endsWith(`-subnet-${id.slice(0, 8)}`)
    ? [subnetwork]
    : [];
}

/** Whether a network has Cloud NAT in a region. Nothing if that cannot be read. */
export async function hasCloudNat(
  { gcloud, signal }: Session,
  { network, region }: { network: string; region: string },
): Promise<boolean | undefined> {
  // A Shared VPC's routers are in its host project.
  if ((projectIn(network) ?? gcloud.scope.project) !== gcloud.scope.project) return undefined;
  const { items, gap } = await list.router(gcloud, signal);
  const ending = `/${network.split('/').at(-1)}`;
  const found = items.some(
    (router) => router.location === region && router.network.endsWith(ending) && router.nats.length > 0,
  );
  return found || (gap ? undefined : false);
}
