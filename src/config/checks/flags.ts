import { DEFAULT_POOL } from '../defaults.js';
import type { Problem } from '../faults.js';
import { wantedPool } from '../pool.js';
import { CLUSTER_SETTINGS, clusterSettings } from '../settings/cluster.js';
import { POOL_SETTINGS } from '../settings/pool.js';
import { creationFlags, flagName, type Setting, type Table } from '../settings/setting.js';
import type { Path } from '../tree.js';
import type { Config } from '../types.js';

/** Keys that say which cluster is meant, and whose it is. */
const IDENTITY: Table<Config> = {
  name: { flags: '--cluster' },
  project: { flags: '--project' },
  location: { flags: '--location --zone --region -z' },
  labels: { flags: '--labels' },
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
      const reason = objectionTo(flagName(flag), holder, config);
      if (reason) yield { path: [...holder, 'gcloudFlags'], message: `${flag.split('=')[0]} ${reason}.` };
    }
  }
}

function objectionTo(flag: string, holder: Path, config: Config): string | undefined {
  const pool = String(holder[1] ?? DEFAULT_POOL);
  const isOwn = holder.length > 0 && ownerOf(POOL_SETTINGS, flag, false);
  const key = isOwn ? `pools.${pool}.${isOwn}` : keyForFlag(flag, false);
  if (key) return `is set by gketest. Use the key ${key} instead`;
  const forbidden = Object.entries(FORBIDDEN).find(([, flags]) => flags.split(' ').includes(flag));
  if (forbidden) return forbidden[0];
  const cause =
    (holder.length === 0 && senderOf(clusterSettings(config), config, flag)) ||
    senderOf(POOL_SETTINGS, wantedPool(config, pool), flag);
  return cause && `is already set by gketest, because of the key ${cause}. Remove the flag`;
}

/** The key that stands for one of gcloud's flags. Without `raw`, only for a flag that `gcloudFlags` may never hold. */
export function keyForFlag(flag: string, raw = true): string | undefined {
  const ofPool = ownerOf(POOL_SETTINGS, flag, raw);
  return (
    ownerOf({ ...IDENTITY, ...CLUSTER_SETTINGS }, flag, raw) ?? (ofPool && `pools.${DEFAULT_POOL}.${ofPool}`)
  );
}

function ownerOf<All>(table: Table<All>, flag: string, raw: boolean): string | undefined {
  const owns = (setting: Setting<unknown, All>): unknown =>
    (raw || !setting.raw) && setting.flags?.split(' ').includes(flag);
  return Object.entries(table).find(([, setting]) => owns(setting))?.[0];
}

/** The key that is set and stands for this flag, or has gketest send it. */
function senderOf<All extends object>(table: Table<All>, wanted: All, flag: string): string | undefined {
  const found = Object.entries(table).find(([key, setting]) => {
    const sent = creationFlags({ [key]: setting }, wanted).map(flagName);
    return (
      wanted[key as keyof All] !== undefined &&
      (ownerOf({ [key]: setting }, flag, true) || sent.includes(flag))
    );
  });
  return found && (found[1].follows ?? found[0]);
}
