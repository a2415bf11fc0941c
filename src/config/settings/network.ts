// The settings of a cluster that say how it is connected.
import { allowList, ipRange } from '../schema/network.js';
import { boolean, choice, formed, scalar, section } from '../schema/shapes.js';
import { readChoice, truthOf } from '../spellings.js';
import type { Config } from '../types.js';
import type { ClusterSettings } from './cluster.js';
import { always } from './features.js';
import { pairs, passes } from './setting.js';

type AllowedReply = { enabled?: boolean; cidrBlocks?: { cidrBlock: string }[] } | undefined;

/** A name, or the path or URL of a Shared VPC's network. */
const NAME = /^[a-z][-a-z0-9.:/]*$/i;
const ALLOW_LIST = '--enable-master-authorized-networks --master-authorized-networks';

export const NETWORK = {
  network: {
    key: formed(NAME, "a network's name", 'ci').describe('The VPC network.'),
    flags: '--network',
    field: 'network',
    same: sameName,
    change: 'refused',
  },
  subnetwork: {
    key: formed(NAME, "a subnet's name", 'ci-east').describe('An existing subnet.'),
    flags: '--subnetwork',
    // gcloud takes either a subnet that exists or one to make, which may have a name.
    create: (name, { ipRanges }) => (ipRanges?.nodes ? [] : [`--subnetwork=${name}`]),
    field: 'subnetwork',
    same: sameName,
    change: 'refused',
  },
  ipRanges: {
    key: section({ nodes: ipRange, pods: ipRange, services: ipRange }).describe(
      'Sizes or CIDRs. `nodes` makes a subnet for this cluster.',
    ),
    flags: '--create-subnetwork --cluster-ipv4-cidr --services-ipv4-cidr',
    create: ({ nodes, pods = '', services = '' }, { subnetwork }) => [
      ...(nodes || pods || services ? ['--enable-ip-alias'] : []),
      ...(nodes ? [`--create-subnetwork=${pairs({ name: subnetwork, range: nodes })}`] : []),
      `--cluster-ipv4-cidr=${pods}`,
      `--services-ipv4-cidr=${services}`,
    ],
    field: ['ipAllocationPolicy', 'clusterIpv4Cidr', 'servicesIpv4Cidr'],
    read: (policy: Record<string, string> = {}, pods?: string, services?: string) => ({
      nodes: policy.nodeIpv4CidrBlock,
      pods: policy.clusterIpv4CidrBlock ?? pods,
      services: policy.servicesIpv4CidrBlock ?? services,
    }),
    byEntry: true,
    // A size such as /21 fits any range of that size.
    same: (live: Record<string, string | undefined> = {}, ranges) =>
      Object.entries(ranges).every(([key, range]) => {
        const actual = live[key] ?? range;
        return range.startsWith('/') ? actual.endsWith(range) : actual === range;
      }),
    change: 'refused',
  },
  endpoint: {
    key: choice(['public', 'internal', 'dns']).describe('How kubectl reaches the control plane.'),
    create: (endpoint) => (endpoint === 'dns' ? ['--enable-dns-access'] : []),
    field: 'controlPlaneEndpointsConfig.dnsEndpointConfig.allowExternalTraffic',
    read: (open?: boolean) => (open ? 'dns' : 'public'),
    same: (live, endpoint) => endpoint !== 'dns' || live === 'dns',
    change: 'in-place',
    update: () => ['--enable-dns-access'],
    early: () => true,
    opensEndpoint: true,
  },
  privateNodes: {
    key: boolean.describe('Nodes have no public address.'),
    flags: '--enable-private-nodes --private-cluster',
    raw: true,
    create: (on, config) => {
      if (!on) return [];
      // Otherwise GKE admits no outside address to the control plane of a private cluster.
      const open = (config.endpoint ?? 'public') === 'public' && !hasAllowList(config);
      return ['--enable-ip-alias', '--enable-private-nodes', ...(open ? allowListFlags(false) : [])];
    },
    field: ['networkConfig.defaultEnablePrivateNodes', 'privateClusterConfig.enablePrivateNodes'],
    read: (current?: boolean, older?: boolean) => current ?? older ?? false,
    // GKE would change only the nodes of later pools.
    change: 'refused',
  },
  authorizedNetworks: {
    key: allowList.describe('The ranges that may reach the control plane, or false for any.'),
    flags: ALLOW_LIST,
    raw: true,
    create: allowListFlags,
    field: [
      'controlPlaneEndpointsConfig.ipEndpointsConfig.authorizedNetworksConfig',
      'masterAuthorizedNetworksConfig',
    ],
    read: (current: AllowedReply, older: AllowedReply) => {
      const { enabled = false, cidrBlocks = [] } = current ?? older ?? {};
      return enabled && cidrBlocks.map(({ cidrBlock }) => cidrBlock);
    },
    change: 'in-place',
    update: allowListFlags,
    early: () => true,
    opensEndpoint: true,
  },
  dataplaneV2: {
    key: boolean.describe("Use GKE's eBPF data plane."),
    flags: '--enable-dataplane-v2',
    raw: true,
    create: (on) => (on ? ['--enable-ip-alias', '--enable-dataplane-v2'] : []),
    field: 'networkConfig.datapathProvider',
    read: (provider?: string) => provider === 'ADVANCED_DATAPATH',
    change: 'refused',
    autopilot: always('has Dataplane V2'),
  },
  gatewayApi: {
    key: boolean.describe("Install the Gateway API's standard channel."),
    flags: '--gateway-api',
    raw: true,
    create: gatewayFlags,
    field: 'networkConfig.gatewayApiConfig.channel',
    read: (channel?: string) => channel === 'CHANNEL_STANDARD' || channel === 'CHANNEL_EXPERIMENTAL',
    change: 'in-place',
    update: gatewayFlags,
    // Add-ons may hold Gateways, so they wait for it.
    early: (on) => on,
    opensEndpoint: true,
    autopilot: always('has the Gateway API'),
  },
  dualStack: {
    key: scalar((value) => truthOf(value) ?? readChoice(value, ['internal', 'external'] as const), {
      enum: [true, false, 'internal', 'external'],
    }).describe('IPv4 and IPv6. A word says what addresses a new subnet gets.'),
    flags: '--stack-type --ipv6-access-type',
    raw: true,
    create: (value, { subnetwork, ipRanges, privateNodes }) => {
      if (!value) return [];
      // A subnet that exists has its own kind of address.
      const usual = subnetwork && !ipRanges?.nodes ? '' : privateNodes ? 'internal' : 'external';
      const access = `--ipv6-access-type=${value === true ? usual : value}`;
      return ['--enable-ip-alias', '--enable-dataplane-v2', '--stack-type=ipv4-ipv6', access];
    },
    field: ['ipAllocationPolicy.stackType', 'ipAllocationPolicy.ipv6AccessType'],
    read: (stack?: string, access?: string) =>
      stack === 'IPV4_IPV6' &&
      (access === 'INTERNAL' ? 'internal' : access === 'EXTERNAL' ? 'external' : true),
    same: (live, value) =>
      live === value || (Boolean(live) && Boolean(value) && (live === true || value === true)),
    change: (live, value) => (live && value ? 'refused' : 'in-place'),
    update: (value) => [`--stack-type=${value ? 'ipv4-ipv6' : 'ipv4'}`],
    autopilot: (value) => !value || 'gcloud cannot create one with IPv6',
  },
} satisfies ClusterSettings;

function sameName(live: string | undefined, name: string): boolean {
  return !live || live.split('/').at(-1) === name.split('/').at(-1);
}

function hasAllowList(config: Config): boolean {
  return config.authorizedNetworks !== undefined || passes(config, `${ALLOW_LIST} --enable-private-endpoint`);
}

function allowListFlags(ranges: string[] | false): string[] {
  if (!ranges) return ['--no-enable-master-authorized-networks'];
  return ['--enable-master-authorized-networks', `--master-authorized-networks=${ranges}`];
}

function gatewayFlags(on: boolean): string[] {
  return [`--gateway-api=${on ? 'standard' : 'disabled'}`];
}
