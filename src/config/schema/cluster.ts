import * as z from 'zod';
import { refuse } from '../faults.js';
import { checkPoolName, checkShortName, clusterName, labelValue } from '../names.js';
import { CLUSTER_ENTRIES } from '../settings/cluster.js';
import { POOL_ENTRIES } from '../settings/pool.js';
import { keysOf } from '../settings/setting.js';
import { GCLOUD_TRACKS, locationOrList, numberOf, readLocations, readProject } from '../spellings.js';
import { addon, checkAddonName } from './addon.js';
import { duration, readDuration } from './common.js';
import { gcloudFlags } from './gcloud-flags.js';
import { firewallRule } from './network.js';
import { boolean, choice, dictionary, integer, list, orFalse, scalar, section, text } from './shapes.js';

const pool = section(keysOf(POOL_ENTRIES));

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
  ...keysOf(CLUSTER_ENTRIES),
  holdVersions: boolean.describe(
    'Keep GKE from upgrading the cluster until it expires, for 30 days at most.',
  ),
  ttl: scalar((ttl) => (/^never$/i.test(ttl.trim()) ? 'never' : readDuration(ttl)), {
    type: 'string',
    examples: ['12h', '2d', 'never'],
  }).describe('How long until `gc` may destroy the cluster. Default: 12h, and 4h for `run`.'),
  labels: dictionary(checkLabelKey, text).describe('Google Cloud labels on the cluster.'),
  gcloudFlags: gcloudFlags.describe('Flags added to `gcloud container clusters create`.'),
  gcloudTrack: choice(GCLOUD_TRACKS).describe("gcloud's release track. Default: ga."),
  waitFor: choice(['nodes', 'pods', 'api', 'none']).describe('What `deploy` waits for. Default: nodes.'),
  rateLimit: section({
    callsPerSecond,
    queueSize: integer(1, 1_000_000),
    stableProbes: integer(1, 1000),
  }).describe('The pace of calls to the cluster.'),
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
