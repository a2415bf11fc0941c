import type { Config } from '../../config/types.js';
import { compareVersions, matchesVersion } from '../../config/version.js';
import { GketestError } from '../../errors.js';
import type { Cluster } from '../../gcloud/replies.js';
import { type Flag, fileFlag, switchFlag } from '../invocation.js';
import { satisfies } from '../pool/spelling.js';
import type { PlanContext, Step } from '../step.js';
import { autoProvisioningFlags, channelFlag, clusterUpdateStep } from './steps.js';
import { channelOf } from './versions.js';

/** Refuses what cannot change on a cluster. A cluster is never recreated. */
export function assertChangeable(config: Config, cluster: Cluster): void {
  const { version, ipRanges = {} } = config;
  const live = cluster.currentMasterVersion;
  if (
    version &&
    /^\d/.test(version) &&
    !matchesVersion(live, version) &&
    compareVersions(version, live) > 0
  ) {
    throw new GketestError(
      'refused',
      `version: cluster ${cluster.name} runs ${live}, which is older than ${version}.`,
      {
        hint: `deploy does not upgrade. Run: gketest upgrade ${cluster.name} --to ${version}`,
      },
    );
  }
  const ranges = cluster.ipAllocationPolicy ?? {};
  const fixed: [string, string | undefined, string | undefined][] = [
    ['network', lastPart(config.network), lastPart(cluster.network)],
    ['subnetwork', lastPart(config.subnetwork), lastPart(cluster.subnetwork)],
    ['ipRanges.nodes', ipRanges.nodes, ranges.nodeIpv4CidrBlock],
    ['ipRanges.pods', ipRanges.pods, ranges.clusterIpv4CidrBlock ?? cluster.clusterIpv4Cidr],
    ['ipRanges.services', ipRanges.services, ranges.servicesIpv4CidrBlock ?? cluster.servicesIpv4Cidr],
  ];
  const faults = fixed
    // A size such as /21 fits any range of that size.
    .filter(
      ([, wanted, actual]) =>
        wanted && actual && !(wanted.startsWith('/') ? actual.endsWith(wanted) : actual === wanted),
    )
    .map(([key, wanted, actual]) => `${key} cannot change on a cluster: it is ${actual}, not ${wanted}.`);
  if (faults.length === 0) return;
  throw new GketestError('refused', faults.join('\n'), {
    hint: `Put it back, or destroy ${cluster.name} and deploy it again.`,
  });
}

function lastPart(path: string | undefined): string | undefined {
  return path?.split('/').at(-1);
}

/** The cluster's own changes, split by whether they must come before or after those of its pools. */
export function clusterUpdates(
  context: PlanContext,
  config: Config,
  cluster: Cluster,
): { first: Step[]; last: Step[] } {
  const update = (setting: string, from: unknown, to: unknown, flags: Flag[]): Step[] => {
    if (to === undefined || satisfies(from, to)) return [];
    const description = `Change ${setting} of cluster ${cluster.name}`;
    return [clusterUpdateStep(context, setting, description, flags, [{ setting, from, to }])];
  };
  const defaults = cluster.nodePoolDefaults?.nodeConfigDefaults ?? {};
  const hasDns = cluster.controlPlaneEndpointsConfig?.dnsEndpointConfig?.allowExternalTraffic;
  const dns = update('endpoint', hasDns ? 'dns' : 'public', 'dns', ['--enable-dns-access']);
  const channel = update('channel', channelOf(cluster), config.channel, [
    channelFlag(config.channel ?? 'none'),
  ]);
  // GKE allows auto-upgrade to be off only outside a channel.
  const leavesChannel = config.channel === 'none';
  return {
    first: [
      ...(leavesChannel ? channel : []),
      ...(config.endpoint === 'dns' ? dns.map((step) => ({ ...step, opensEndpoint: true })) : []),
    ],
    last: [
      ...(leavesChannel ? [] : channel),
      // By now each pool has its own copy of these two, so changing the default recreates no node again.
      ...update(
        'imageStreaming',
        defaults.gcfsConfig?.enabled ?? false,
        config.imageStreaming,
        switchFlag('enable-image-streaming', config.imageStreaming),
      ),
      ...update(
        'containerd',
        defaults.containerdConfig,
        config.containerd,
        fileFlag('containerd-config-from-file', config.containerd),
      ),
      ...update(
        'autoProvisioning',
        autoProvisioningOf(cluster),
        config.autoProvisioning,
        autoProvisioningFlags(config),
      ),
    ],
  };
}

function autoProvisioningOf({ autoscaling }: Cluster): Config['autoProvisioning'] {
  if (!autoscaling?.enableNodeAutoprovisioning) return false;
  const limit = (type: string): number =>
    autoscaling.resourceLimits?.find(({ resourceType }) => resourceType === type)?.maximum ?? 0;
  return { maxCpu: limit('cpu'), maxMemoryGb: limit('memory') };
}
