// The settings of a cluster that reach every pool, those that GKE makes by itself included.
import { metadata, nodeLocations, scopes, serviceAccount, tags } from '../schema/common.js';
import { containerd } from '../schema/containerd.js';
import { boolean, integer, orFalse, scalar, section } from '../schema/shapes.js';
import { sameScopes, scopeUrls } from '../scopes.js';
import { readGigabytes } from '../spellings.js';
import type { Config } from '../types.js';
import type { ClusterSettings } from './cluster.js';
import { always } from './features.js';
import { tagSetting } from './machine.js';
import { flagName, passes } from './setting.js';

export const GKES_NODES = 'GKE makes and manages the nodes';

const limits = section(
  {
    maxCpu: integer(1),
    maxMemoryGb: scalar((size) => readGigabytes(size, 1, 100_000_000), { type: ['integer', 'string'] }),
  },
  ['maxCpu', 'maxMemoryGb'],
);

export const NODE_DEFAULTS = {
  nodeLocations: {
    key: nodeLocations.describe('The zones of the nodes.'),
    flags: '--node-locations --additional-zones',
    autopilot: () => GKES_NODES,
  },
  metadata: {
    key: metadata.describe('Metadata on every machine. A value is text or {file: PATH}.'),
    flags: '--metadata --metadata-from-file',
    applies: () => false,
    autopilot: () => GKES_NODES,
  },
  serviceAccount: {
    key: serviceAccount.describe("The nodes' service account, for every pool."),
    flags: '--service-account',
    applies: ({ autopilot }) => autopilot,
    field: 'autoscaling.autoprovisioningNodePoolDefaults.serviceAccount',
    absent: 'default',
    change: 'refused',
  },
  scopes: {
    key: scopes.describe('OAuth scopes of the nodes of every pool.'),
    flags: '--scopes',
    raw: true,
    applies: ({ autopilot }) => autopilot,
    field: 'autoscaling.autoprovisioningNodePoolDefaults.oauthScopes',
    same: sameScopes,
    change: 'refused',
  },
  tags: {
    key: tags.describe('Network tags on the nodes of every pool.'),
    applies: ({ autopilot, autoProvisioning }) => autopilot || autoProvisioning,
    ...tagSetting('--autoprovisioning-network-tags', 'nodePoolAutoConfig.networkTags.tags'),
  },
  // These two change after the pools, each of which has its own copy by then, so no node is recreated twice.
  imageStreaming: {
    key: boolean.describe('The default for every pool.'),
    flags: '--enable-image-streaming --enable-gcfs',
    create: (on) => (on ? ['--enable-image-streaming'] : []),
    field: 'nodePoolDefaults.nodeConfigDefaults.gcfsConfig.enabled',
    absent: false,
    change: 'in-place',
    autopilot: always('streams images'),
  },
  containerd: {
    key: containerd.describe("gcloud's containerd file: the base for every pool."),
    flags: '--containerd-config-from-file',
    field: 'nodePoolDefaults.nodeConfigDefaults.containerdConfig',
    change: 'in-place',
  },
  autoProvisioning: {
    key: orFalse(limits, 'Give its limits, like {maxCpu: 64, maxMemoryGb: 256}.').describe(
      'Let GKE add pools, within these limits for the whole cluster.',
    ),
    flags: '--enable-autoprovisioning --max-cpu --max-memory --autoprovisioning-config-file',
    create: (value, config) => provisioningFlags(value, config),
    field: ['autoscaling.enableNodeAutoprovisioning', 'autoscaling.resourceLimits'],
    read: (on: boolean = false, live: { resourceType: string; maximum?: string }[] = []) => {
      const limit = (type: string): number =>
        Number(live.find((one) => one.resourceType === type)?.maximum ?? 0);
      return on && { maxCpu: limit('cpu'), maxMemoryGb: limit('memory') };
    },
    change: 'in-place',
    update: (value, _, config) =>
      value ? provisioningFlags(value, { ...config, gcloudFlags: [] }) : ['--no-enable-autoprovisioning'],
    autopilot: () => GKES_NODES,
  },
} satisfies ClusterSettings;

function provisioningFlags(value: Config['autoProvisioning'], config: Config): string[] {
  if (!value) return [];
  const identity = [
    `--autoprovisioning-service-account=${config.serviceAccount ?? ''}`,
    `--autoprovisioning-scopes=${scopeUrls(config.scopes ?? [], config.serviceAccount)}`,
  ];
  return [
    '--enable-autoprovisioning',
    `--max-cpu=${value.maxCpu}`,
    `--max-memory=${value.maxMemoryGb}`,
    // The one image on which the cluster's streaming default works.
    '--autoprovisioning-image-type=cos_containerd',
    ...identity.filter((flag) => !flag.endsWith('=') && !passes(config, flagName(flag))),
  ];
}
