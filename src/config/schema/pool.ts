// The shapes of a pool's values. Its keys are in ../settings.
import * as z from 'zod';
import { refuse } from '../faults.js';
import { isLabelKey, isLabelValue, LABEL_RULE } from '../kubernetes-label.js';
import { numberOf } from '../spellings.js';
import { parseTaint } from '../taint.js';
import type { Autoscaling, LocalSsds } from '../types.js';
import { normaliseVersion } from '../version.js';
import { choice, dictionary, formed, integer, list, scalar, section } from './shapes.js';

export const MOST_SURGE = 20;
export const nodeCount = integer(0, 65_000);
const ssdCount = integer(0, 64);

export const localSsds = z
  .union([ssdCount, section({ count: ssdCount, mode: choice(['block', 'ephemeral', 'scsi']) })])
  .transform((given): LocalSsds => {
    const { count, mode = 'block' } = typeof given === 'number' ? { count: given } : given;
    return { count, mode };
  });

export const autoscaling = section({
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

export const taints = list(
  scalar((written) => {
    const { key, value, effect } = parseTaint(written);
    return `${key}=${value}:${effect}`;
  }),
).refine(
  (all) => new Set(all.map((taint) => taint.split('=')[0])).size === all.length,
  'has one key twice, and gcloud would keep only the last. Give each taint its own key.',
);

export const nodeLabels = dictionary(
  checkLabelKey,
  scalar(
    (value) =>
      isLabelValue(value) ? value : refuse(`${JSON.stringify(value)} is not a label value.`, LABEL_RULE),
    { type: ['string', 'number', 'boolean', 'null'] },
  ),
);

export const allowedPod = z.union([
  scalar((key) => {
    const [name, value] = key.split('=');
    if (value !== undefined)
      refuse(`${JSON.stringify(key)} is not a label key.`, `Write {${name}: ${value}}.`);
    checkLabelKey(key);
    return key;
  }),
  nodeLabels.refine((labels) => Object.keys(labels).length > 0, 'would allow every pod. Name a label.'),
]);

export const accelerator = section(
  {
    type: googleName('an accelerator type', 'nvidia-l4'),
    count: integer(1, 64),
    driverVersion: choice(['default', 'latest', 'disabled']),
    sharing: section({ strategy: choice(['time-sharing', 'mps']), maxClients: integer(2, 48) }, [
      'maxClients',
    ]).transform(({ strategy = 'time-sharing', maxClients }) => ({ strategy, maxClients })),
    partitionSize: formed(/^\dg\.\d{1,3}gb$/i, 'a partition size', '1g.5gb'),
  },
  ['type'],
).transform(({ type, count = 1, ...rest }) => ({ type, count, ...rest }));

export const surge = scalar(
  (value): number | 'all' => {
    if (value.trim().toLowerCase() === 'all') return 'all';
    const nodes = numberOf(value);
    if (Number.isInteger(nodes) && nodes >= 1 && nodes <= MOST_SURGE) return nodes;
    return refuse(`${JSON.stringify(value)} is not a surge.`, `Write 1 to ${MOST_SURGE}, or all.`);
  },
  { anyOf: [{ type: 'integer', minimum: 1, maximum: MOST_SURGE }, { const: 'all' }] },
);

export const version = scalar(
  (written) => {
    const tidy = normaliseVersion(written);
    return /^\d/.test(tidy)
      ? tidy
      : refuse(`${tidy} is only for the cluster.`, 'Write a version, like 1.35.');
  },
  { type: ['string', 'number'] },
);

export function googleName(what: string, example: string): z.ZodType<string> {
  return formed(/^[a-z][-a-z0-9]{0,62}$/i, what, example);
}

function checkLabelKey(key: string): void {
  if (isLabelKey(key)) return;
  refuse(`${JSON.stringify(key)} is not a label key.`, `${LABEL_RULE} A prefix like example.com/ may lead.`);
}
