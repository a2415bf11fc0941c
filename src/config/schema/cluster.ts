import * as z from 'zod';
import { refuse } from '../faults.js';
import { checkPoolName, checkShortName, clusterName, labelValue } from '../names.js';
import {
  GCLOUD_TRACKS,
  locationOrList,
  numberOf,
  readChoice,
  readGigabytes,
  readLocations,
  readProject,
  truthOf,
} from '../spellings.js';
import { normaliseVersion } from '../version.js';
import { addon, checkAddonName } from './addon.js';
import { duration, metadata, nodeLocations, readDuration, scopes, serviceAccount, tags } from './common.js';
import { containerd } from './containerd.js';
import { gcloudFlags } from './gcloud-flags.js';
import { cidr, firewallRule, ipRange } from './network.js';
import { pool } from './pool.js';
import {
  boolean,
  choice,
  dictionary,
  formed,
  integer,
  list,
  orFalse,
  scalar,
  section,
  text,
} from './shapes.js';

/** A name, or the path or URL of a Shared VPC's network. */
const NETWORK = /^[a-z][-a-z0-9.:/]*$/i;

const name = scalar(
  (original) => {
    // It throws for a blank name. The name changes later, with a note, once all is well.
    clusterName(original);
    return original;
  },
  { type: ['string', 'number'] },
);

const callsPerSecond = scalar(
  (written) => {
    const rate = numberOf(written);
    if (rate >= 0.01 && rate <= 10_000) return rate;
    return refuse(`${JSON.stringify(written)} is not a rate.`, 'Write a number from 0.01 to 10000.');
  },
  { type: 'number', minimum: 0.01, maximum: 10_000 },
);

const autoProvisioning = section(
  {
    maxCpu: integer(1),
    maxMemoryGb: scalar((size) => readGigabytes(size, 1, 100_000_000), { type: ['integer', 'string'] }),
  },
  ['maxCpu', 'maxMemoryGb'],
);

const stock = section(
  {
    name: scalar((written) => {
      checkShortName(written);
      return written;
    }),
    size: integer(0, 100),
    maxAge: duration,
  },
  ['name'],
).transform(({ name, size = 1, maxAge = '6h' }) => ({ name, size, maxAge }));

const GKE_ADDONS = `HttpLoadBalancing HorizontalPodAutoscaling NetworkPolicy NodeLocalDNS ConfigConnector
GcePersistentDiskCsiDriver GcpFilestoreCsiDriver GcsFuseCsiDriver BackupRestore StatefulHA ParallelstoreCsiDriver
HighScaleCheckpointing LustreCsiDriver RayOperator`.split(/\s/);

/** It is checked once it has been laid over the rest. */
const member = z.looseObject({}).meta({ allOf: [{ $ref: '#' }] });

export const cluster = section({
  preset: text.describe('A preset that this file extends.'),
  name: name.describe("The cluster's name. One that GKE would refuse is made valid."),
  project: scalar(readProject).describe("The project's ID. Default: gcloud's."),
  location: list(scalar(readLocations))
    .transform((locations) => locationOrList(locations.flat()))
    .describe('A zone or region. A list is tried in order on a stockout.'),
  attemptTimeout: duration.describe('How long to try one location of a list.'),
  waitForCapacity: scalar((time) => (/^none$/i.test(time.trim()) ? 'none' : readDuration(time)), {
    type: 'string',
    examples: ['20m', 'none'],
  }).describe('How long to keep going round the locations after a stockout or a quota. Default: none.'),
  autopilot: boolean.describe('Make an Autopilot cluster, whose nodes GKE manages.'),
  nodeLocations: nodeLocations.describe('The zones of the nodes.'),
  version: scalar(normaliseVersion, {
    type: ['string', 'number'],
    examples: ['latest', 'default', 'oldest'],
  }).describe('1.33, 1.33.5-gke.1200, latest, default or oldest.'),
  channel: choice(['rapid', 'regular', 'stable', 'extended', 'none']).describe(
    'The release channel. none also turns off auto-upgrade and auto-repair.',
  ),
  holdVersions: boolean.describe(
    'Keep GKE from upgrading the cluster until it expires, for 30 days at most.',
  ),
  network: formed(NETWORK, "a network's name", 'ci').describe('The VPC network.'),
  subnetwork: formed(NETWORK, "a subnet's name", 'ci-east').describe('An existing subnet.'),
  ipRanges: section({ nodes: ipRange, pods: ipRange, services: ipRange }).describe(
    'Sizes or CIDRs. `nodes` makes a subnet for this cluster.',
  ),
  endpoint: choice(['public', 'internal', 'dns']).describe('How kubectl reaches the control plane.'),
  serviceAccount: serviceAccount.describe("The nodes' service account, for every pool."),
  ttl: scalar((ttl) => (/^never$/i.test(ttl.trim()) ? 'never' : readDuration(ttl)), {
    type: 'string',
    examples: ['12h', '2d', 'never'],
  }).describe('How long until `gc` may destroy the cluster. Default: 12h, and 4h for `run`.'),
  labels: dictionary(checkLabelKey, text).describe('Google Cloud labels on the cluster.'),
  metadata: metadata.describe('Metadata on every machine. A value is text or {file: PATH}.'),
  gcloudFlags: gcloudFlags.describe('Flags added to `gcloud container clusters create`.'),
  gcloudTrack: choice(GCLOUD_TRACKS).describe("gcloud's release track. Default: ga."),
  waitFor: choice(['nodes', 'pods', 'api', 'none']).describe('What `deploy` waits for. Default: nodes.'),
  rateLimit: section({
    callsPerSecond,
    queueSize: integer(1, 1_000_000),
    stableProbes: integer(1, 1000),
  }).describe('The pace of calls to the cluster.'),
  imageStreaming: boolean.describe('The default for every pool.'),
  containerd: containerd.describe("gcloud's containerd file: the base for every pool."),
  autoProvisioning: orFalse(
    autoProvisioning,
    'Give its limits, like {maxCpu: 64, maxMemoryGb: 256}.',
  ).describe('Let GKE add pools, within these limits for the whole cluster.'),
  workloadIdentity: boolean.describe("Use the project's workload pool."),
  privateNodes: boolean.describe('Nodes have no public address.'),
  authorizedNetworks: list(cidr).describe('The ranges that may reach the control plane.'),
  dataplaneV2: boolean.describe("Use GKE's eBPF data plane."),
  gatewayApi: boolean.describe("Install the Gateway API's standard channel."),
  dualStack: scalar((value) => truthOf(value) ?? readChoice(value, ['internal', 'external'] as const), {
    enum: [true, false, 'internal', 'external'],
  }).describe('IPv4 and IPv6. A word says what addresses a new subnet gets.'),
  gkeAddons: section(Object.fromEntries(GKE_ADDONS.map((name) => [name, boolean]))).describe(
    "GKE's own add-ons, on or off. Only those named change.",
  ),
  telemetry: boolean.describe('false turns off logging, monitoring and managed Prometheus.'),
  tags: tags.describe('Network tags on the nodes of every pool.'),
  scopes: scopes.describe('OAuth scopes of the nodes of every pool.'),
  pools: dictionary(checkPoolName, orFalse(pool, 'Give its settings, like {nodes: 3}.').optional()).describe(
    'Node pools by name. default-pool is always there. false drops one that an earlier layer has.',
  ),
  addons: dictionary(
    checkAddonName,
    orFalse(addon, 'Say what it installs, like {manifest: ./crds.yaml}.').optional(),
  ).describe('What to install, by name. false drops one that an earlier layer has.'),
  firewall: dictionary(
    checkShortName,
    orFalse(firewallRule, 'Write it like {allow: [tcp:443], from: [203.0.113.0/24]}.'),
  ).describe('Firewall rules by name, which end with the cluster.'),
  stock: orFalse(stock, 'Write it like {name: e2e, size: 3}.').describe(
    'The stock of warm clusters to take from.',
  ),
  clusters: dictionary(
    checkShortName,
    orFalse(member, 'Write it like {location: us-east1-b}.').optional(),
  ).describe('Several clusters, by name. Each is laid over the rest of the config.'),
});

/** A config in which each value is right by itself. */
export type Draft = z.output<typeof cluster>;

function checkLabelKey(key: string): void {
  if (key.startsWith('gketest-'))
    refuse("is reserved: labels that start with gketest- are gketest's own.", 'Rename it.');
  if (/^[a-z][-a-z0-9_]{0,62}$/.test(key)) return;
  const example = labelValue(key.replace(/^[^a-z]+/i, '')) || 'team';
  refuse(
    'is not a label key.',
    `Use up to 63 lower-case letters, digits, dashes and underscores, starting with a letter, like ${example}.`,
  );
}
