// gcloud cannot ask what an account may do in a project. So each listing is tried, and changes are only named.
import type { Config, Member } from '../../config/types.js';
import { classify } from '../../gcloud/classify.js';
import { type Gcloud, gcloudCommand } from '../../gcloud/gcloud.js';
import { GcloudError } from '../../gcloud/gcloud-error.js';
import { type Finding, finding } from './finding.js';

interface Listing {
  name: string;
  group: string;
  permission: string;
  /** Completes "may not be listed, so …". */
  otherwise: string;
  wanted?: (config: Config) => boolean;
}

const LEFT_UNNAMED = 'those that a cluster leaves are not named';

const LISTINGS: Listing[] = [
  {
    name: 'firewall rules',
    group: 'firewall-rules',
    permission: 'firewalls',
    otherwise: 'none is made or cleaned up',
  },
  {
    name: 'load balancers',
    group: 'forwarding-rules',
    permission: 'forwardingRules',
    otherwise: LEFT_UNNAMED,
  },
  {
    name: 'endpoint groups',
    group: 'network-endpoint-groups',
    permission: 'networkEndpointGroups',
    otherwise: LEFT_UNNAMED,
  },
  { name: 'subnets', group: 'networks subnets', permission: 'subnetworks', otherwise: LEFT_UNNAMED },
  {
    name: 'routers',
    group: 'routers',
    permission: 'routers',
    otherwise: 'gketest cannot tell whether private nodes can pull public images',
    wanted: (config) => partsOf(config).some(({ privateNodes }) => privateNodes),
  },
];

function partsOf(config: Config): Member[] {
  return [config, ...Object.values(config.clusters ?? {})];
}

/** gcloud's words, if it refuses a listing. */
export async function tryListing(
  gcloud: Gcloud,
  args: string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    const { stderr } = await gcloud.send(gcloudCommand(gcloud.scope, args), { signal });
    // A Compute listing that is refused may still exit with 0.
    return stderr.includes('Some requests did not succeed') ? stderr.trim() : undefined;
  } catch (error) {
    if (error instanceof GcloudError) return error.text;
    throw error;
  }
}

/** What gketest reads in Compute Engine besides disks. Only a config's firewall rules cannot do without. */
export function checkPermissions(gcloud: Gcloud, config: Config, signal: AbortSignal): Promise<Finding[]> {
  const makesRules = partsOf(config).some(({ firewall = {} }) => Object.values(firewall).some(Boolean));
  const check = async ({ name, group, permission, otherwise }: Listing): Promise<Finding> => {
    const needed = makesRules && permission === 'firewalls';
    const failure = await tryListing(gcloud, ['compute', ...group.split(' '), 'list', '--limit=1'], signal);
    const untried = needed ? '; making them takes roles/compute.securityAdmin, which is not tried' : '';
    if (failure === undefined) return finding(name, 'ok', `may be listed${untried}`);
    if (classify(failure) !== 'denied') return finding(name, 'skipped', failure);
    const role = needed ? 'securityAdmin' : 'viewer';
    const fix = `Give the account compute.${permission}.list, which roles/compute.${role} has.`;
    return finding(name, needed ? 'problem' : 'warning', `may not be listed, so ${otherwise}`, fix);
  };
  return Promise.all(LISTINGS.filter(({ wanted }) => wanted?.(config) ?? true).map(check));
}
