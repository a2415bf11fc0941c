import * as z from 'zod';
import { refuse } from '../faults.js';
import { isLabelKey, isLabelValue, LABEL_RULE } from '../kubernetes-label.js';
import { numberOf, readGigabytes } from '../spellings.js';
import { parseTaint } from '../taint.js';
import type { Autoscaling, LocalSsds } from '../types.js';
import { normaliseVersion } from '../version.js';
import { metadata, nodeLocations, scopes, serviceAccount, tags } from './common.js';
import { containerd } from './containerd.js';
import { gcloudFlags } from './gcloud-flags.js';
import {
  argument,
  boolean,
  choice,
  dictionary,
  formed,
  integer,
  list,
  orFalse,
  scalar,
  section,
} from './shapes.js';
import { systemConfig } from './system-config.js';

const GOOGLE_NAME = /^[a-z][-a-z0-9]{0,62}$/i;
const MOST_SURGE = 20;
const nodeCount = integer(0, 65_000);
const ssdCount = integer(0, 64);

const localSsds = z
  .union([ssdCount, section({ count: ssdCount, mode: choice(['block', 'ephemeral', 'scsi']) })])
  .transform((given): LocalSsds => {
    const { count, mode = 'block' } = typeof given === 'number' ? { count: given } : given;
    return { count, mode };
  });

const autoscaling = section({
  min: nodeCount,
  max: nodeCount,
  totalMin: nodeCount,
  totalMax: nodeCount,
}).transform((limits, context) => {
  const { min, max, totalMin, totalMax } = limits;
  const total = totalMin !== undefined || totalMax !== undefined;
  const [low, high] = total ? [totalMin, totalMax] : [min, max];
  let message: string | undefined;
  if (total && (min !== undefined || max !== undefined)) {
    message = 'mixes limits per zone with totals. Keep min and max, or totalMin and totalMax.';
  } else if (low === undefined || high === undefined) {
    message = `needs both limits. Give ${total ? 'totalMin and totalMax' : 'min and max'}.`;
  } else if (low > high) message = `has a minimum of ${low}, above its maximum of ${high}. Swap them.`;
  else if (high === 0) message = 'has a maximum of 0. For an empty pool, write nodes: 0 instead.';
  if (message) context.issues.push({ code: 'custom', message, input: limits });
  return limits as Autoscaling;
});

const taints = list(
  scalar((written) => {
    const { key, value, effect } = parseTaint(written);
    return `${key}=${value}:${effect}`;
  }),
).refine(
  (all) => new Set(all.map((taint) => taint.split('=')[0])).size === all.length,
  'has one key twice, and gcloud would keep only the last. Give each taint its own key.',
);

const nodeLabels = dictionary(
  checkLabelKey,
  scalar(
    (value) =>
      isLabelValue(value) ? value : refuse(`${JSON.stringify(value)} is not a label value.`, LABEL_RULE),
    { type: ['string', 'number', 'boolean', 'null'] },
  ),
);

const allowedPod = z.union([
  scalar((key) => {
    const [name, value] = key.split('=');
    if (value !== undefined)
      refuse(`${JSON.stringify(key)} is not a label key.`, `Write {${name}: ${value}}.`);
    checkLabelKey(key);
    return key;
  }),
  nodeLabels.refine((labels) => Object.keys(labels).length > 0, 'would allow every pod. Name a label.'),
]);

const accelerator = section(
  {
    type: formed(GOOGLE_NAME, 'an accelerator type', 'nvidia-l4'),
    count: integer(1, 64),
    driverVersion: choice(['default', 'latest', 'disabled']),
    sharing: section({ strategy: choice(['time-sharing', 'mps']), maxClients: integer(2, 48) }, [
      'maxClients',
    ]).transform(({ strategy = 'time-sharing', maxClients }) => ({ strategy, maxClients })),
    partitionSize: formed(/^\dg\.\d{1,3}gb$/i, 'a partition size', '1g.5gb'),
  },
  ['type'],
).transform(({ type, count = 1, ...rest }) => ({ type, count, ...rest }));

const surge = scalar(
  (value): number | 'all' => {
    if (value.trim().toLowerCase() === 'all') return 'all';
    const nodes = numberOf(value);
    if (Number.isInteger(nodes) && nodes >= 1 && nodes <= MOST_SURGE) return nodes;
    return refuse(`${JSON.stringify(value)} is not a surge.`, `Write 1 to ${MOST_SURGE}, or all.`);
  },
  { anyOf: [{ type: 'integer', minimum: 1, maximum: MOST_SURGE }, { const: 'all' }] },
);

const version = scalar(
  (written) => {
    const tidy = normaliseVersion(written);
    return /^\d/.test(tidy)
      ? tidy
      : refuse(`${tidy} is only for the cluster.`, 'Write a version, like 1.35.');
  },
  { type: ['string', 'number'] },
);

const keys = {
  nodes: nodeCount.describe('Nodes per zone. With autoscaling, only the size at creation. Default: 1.'),
  nodeLocations: nodeLocations.describe("The zones of this pool's nodes."),
  machineType: formed(GOOGLE_NAME, 'a machine type', 'n2-standard-8').describe('Default: e2-standard-2.'),
  imageType: formed(/^[a-z]\w{0,62}$/i, 'an image type', 'cos_containerd').describe('The node image.'),
  diskType: formed(GOOGLE_NAME, 'a disk type', 'pd-ssd').describe('The type of the boot disk.'),
  diskSizeGb: scalar((size) => readGigabytes(size, 10, 65_536), { type: ['integer', 'string'] }).describe(
    'The size of the boot disk: 100 or 100GB.',
  ),
  localSsds: localSsds.describe('Local SSDs on each node. A bare number means raw NVMe block devices.'),
  spot: boolean.describe('Use Spot machines.'),
  taints: taints.describe('Each is key=value:Effect.'),
  labels: nodeLabels.describe('Kubernetes labels on each node.'),
  metadata: metadata.describe("Machine metadata, merged over the cluster's."),
  gcloudFlags: gcloudFlags.describe('Flags added to the gcloud command that creates this pool.'),
  autoscaling: orFalse(autoscaling, 'Give its limits, like {min: 1, max: 6}.').describe(
    'min and max per zone, totalMin and totalMax for the pool, or false.',
  ),
  imageStreaming: boolean.describe("Overrides the cluster's default."),
  containerd: containerd.describe("gcloud's containerd file, merged over the cluster's."),
  systemConfig: systemConfig.describe("gcloud's system config file: kubelet settings and sysctls."),
  accelerator: accelerator.describe('GPUs on each node.'),
  bootstrap: argument.describe('A script or folder that runs on each node.'),
  allowedPods: list(allowedPod).describe('Label sets, or label keys, of the pods that `check` accepts here.'),
  surge: surge.describe('How many nodes are upgraded at once.'),
  tags: tags.describe("Network tags, beside the cluster's."),
  scopes: scopes.describe("OAuth scopes, beside the cluster's."),
  serviceAccount: serviceAccount.describe("Overrides the cluster's."),
  version: version.describe("The nodes' version. Default: the control plane's."),
};

export const POOL_KEYS = Object.keys(keys);
export const pool = section(keys);

function checkLabelKey(key: string): void {
  if (isLabelKey(key)) return;
  refuse(`${JSON.stringify(key)} is not a label key.`, `${LABEL_RULE} A prefix like example.com/ may lead.`);
}
