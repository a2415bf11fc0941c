import { DEFAULT_POOL } from '../defaults.js';
import type { Problem } from '../faults.js';
import type { Path } from '../tree.js';
import type { Config } from '../types.js';

const CLUSTER_KEYS = {
  name: '--cluster',
  project: '--project',
  location: '--location --zone --region -z',
  version: '--cluster-version --node-version',
  channel: '--release-channel',
  network: '--network',
  subnetwork: '--subnetwork',
  'ipRanges.nodes': '--create-subnetwork',
  'ipRanges.pods': '--cluster-ipv4-cidr',
  'ipRanges.services': '--services-ipv4-cidr',
  serviceAccount: '--service-account',
  labels: '--labels',
  autoProvisioning: '--enable-autoprovisioning --max-cpu --max-memory --autoprovisioning-config-file',
};

/** Keys that both the cluster and a pool have. */
const SHARED_KEYS = {
  nodeLocations: '--node-locations --additional-zones',
  metadata: '--metadata --metadata-from-file',
  imageStreaming: '--enable-image-streaming --enable-gcfs',
  containerd: '--containerd-config-from-file',
};

const POOL_KEYS = {
  nodes: '--num-nodes',
  machineType: '--machine-type -m',
  imageType: '--image-type',
  diskType: '--disk-type',
  diskSizeGb: '--disk-size',
  localSsds: '--local-ssd-count --local-nvme-ssd-block --ephemeral-storage-local-ssd --ephemeral-storage',
  spot: '--spot',
  taints: '--node-taints',
  labels: '--node-labels',
  autoscaling: '--enable-autoscaling --min-nodes --max-nodes --total-min-nodes --total-max-nodes',
  systemConfig: '--system-config-from-file',
  accelerator: '--accelerator',
  surge: '--max-surge-upgrade --max-unavailable-upgrade',
};

const FORBIDDEN = {
  'would change how gketest talks to gcloud. Remove it':
    '--async --quiet -q --format --flatten --log-http --verbosity --user-output-enabled --help -h',
  'would hide flags from this check. List them here instead': '--flags-file',
  "would change the identity of this one call. Set gcloud's CLOUDSDK_ variable for it instead":
    '--account --configuration --impersonate-service-account --access-token-file',
  'would rename or split default-pool. List the pools under pools instead':
    '--max-nodes-per-pool --node-pool-name',
};

/** A flag that gketest sets itself may not come twice: a second --labels would wipe ownership. */
export function* flagProblems(config: Config): Iterable<Problem> {
  const lists: [Path, string[] | undefined][] = [[[], config.gcloudFlags]];
  for (const [name, pool] of Object.entries(config.pools)) lists.push([['pools', name], pool.gcloudFlags]);

  for (const [holder, flags = []] of lists) {
    for (const flag of flags) {
      const [name = ''] = flag.split('=');
      const reason = objectionTo(name.replace(/^--no-/, '--'), holder, config);
      if (reason) yield { path: [...holder, 'gcloudFlags'], message: `${name} ${reason}.` };
    }
  }
}

function objectionTo(flag: string, holder: Path, config: Config): string | undefined {
  const find = (table: Record<string, string | false | undefined>, prefix: Path = []): string | undefined => {
    const found = Object.entries(table).find(([, flags]) => (flags || '').split(' ').includes(flag));
    return found && [...prefix, found[0]].join('.');
  };
  // gketest sets these only for some values of their key. Otherwise they are the user's.
  const forNow = find({
    channel: config.channel === 'none' && '--enable-autoupgrade --enable-autorepair',
    ipRanges: config.ipRanges && '--enable-ip-alias',
    endpoint: config.endpoint === 'dns' && '--enable-dns-access',
    autoProvisioning: config.autoProvisioning && '--autoprovisioning-image-type',
  });
  if (forNow) return `is already set by gketest, because of the key ${forNow}. Remove the flag`;
  const key =
    find(CLUSTER_KEYS) ??
    find(SHARED_KEYS, holder) ??
    find(POOL_KEYS, holder.length > 0 ? holder : ['pools', DEFAULT_POOL]);
  return key ? `is set by gketest. Use the key ${key} instead` : find(FORBIDDEN);
}

/** The key that stands for one of gcloud's flags. */
export function keyForFlag(flag: string): string | undefined {
  const [key] = [CLUSTER_KEYS, SHARED_KEYS, POOL_KEYS].flatMap((table) =>
    Object.entries(table)
      .filter(([, flags]) => flags.split(' ').includes(flag))
      .map(([name]) => (table === POOL_KEYS ? `pools.${DEFAULT_POOL}.${name}` : name)),
  );
  return key;
}
