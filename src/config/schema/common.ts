// Values that more than one of cluster, pool and add-on have.
import * as z from 'zod';
import { formatDuration, parseDuration } from '../duration.js';
import { refuse } from '../faults.js';
import { isZone } from '../location.js';
import { SCOPE_ALIASES } from '../scopes.js';
import { readLocations } from '../spellings.js';
import { argument, dictionary, distinct, formed, list, scalar, section, text } from './shapes.js';

const RESERVED_METADATA = [
  'cluster-location',
  'cluster-name',
  'cluster-uid',
  'common-psm1',
  'configure-sh',
  'containerd-configure-sh',
  'disable-address-manager',
  'enable-os-login',
  'gci-ensure-gke-docker',
  'gci-metrics-enabled',
  'gci-update-strategy',
  'install-ssh-psm1',
  'instance-template',
  'k8s-node-setup-psm1',
  'kube-env',
  'startup-script',
  'user-data',
  'user-profile-psm1',
  'windows-startup-script-ps1',
];

export function readDuration(value: string): string {
  return formatDuration(parseDuration(value));
}

export const duration = scalar(readDuration, { type: 'string', examples: ['90m', '1h30m', '2d'] });

export const nodeLocations = list(
  scalar((value) => {
    const zones = readLocations(value);
    const region = zones.find((location) => !isZone(location));
    return region ? refuse(`${region} is a region.`, `Name its zones, like ${region}-b.`) : zones;
  }),
).transform((zones) => (zones.length > 0 ? [...new Set(zones.flat())] : undefined));

export const serviceAccount = formed(
  /^(default|[a-z0-9][\w.+-]*@[a-z0-9][-a-z0-9.]*)$/i,
  "a service account's address",
  'nodes@my-project.iam.gserviceaccount.com',
);

/** The tag that a cluster's firewall rules aim at. It is gketest's to set, and so no difference. */
export const NODE_TAG = /^gketest-[0-9a-f]{12}$/;

export const tags = list(formed(/^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/, 'a network tag', 'game-server'))
  .refine(
    (all) => !all.some((tag) => NODE_TAG.test(tag)),
    "has a tag that gketest keeps for one cluster's firewall rules. Remove it.",
  )
  .transform(distinct);

export const scopes = list(
  scalar(
    (scope) => {
      if (Object.hasOwn(SCOPE_ALIASES, scope) || /^https:\/\/[\w./-]+$/.test(scope)) return scope;
      return refuse(
        `${JSON.stringify(scope)} is not a scope.`,
        "Write its URL, or one of gcloud's aliases, like cloud-platform.",
      );
    },
    { type: 'string', examples: ['cloud-platform', 'gke-default', 'storage-rw'] },
  ),
).transform(distinct);

export const metadata = dictionary(checkMetadataKey, z.union([text, section({ file: argument }, ['file'])]));

function checkMetadataKey(key: string): void {
  if (!/^[\w-]{1,127}$/.test(key)) {
    refuse('is not a metadata key.', 'Use up to 127 letters, digits, dashes and underscores.');
  }
  if (!RESERVED_METADATA.includes(key)) return;
  const forScript = /script|user-data/.test(key);
  refuse('is reserved by GKE.', forScript ? "Put the script in a pool's bootstrap." : 'Use another key.');
}
