import { DEFAULT_POOL } from './defaults.js';
import { POOL_SETTINGS } from './settings/pool.js';
import { flagName, passes } from './settings/setting.js';
import type { Config } from './types.js';

/** Flags of `clusters create` that describe its first pool, and that no key stands for alone. */
const NODE_FLAGS = `--scopes --tags --preemptible --workload-metadata --min-cpu-platform --max-pods-per-node
--boot-disk-kms-key --shielded-secure-boot --shielded-integrity-monitoring --enable-gvnic --threads-per-core
--enable-nested-virtualization --reservation --reservation-affinity --placement-type --placement-policy
--location-policy --resource-manager-tags --enable-autoupgrade --enable-autorepair --storage-pools`.replaceAll(
  '\n',
  ' ',
);

/** What is valid, but will probably not do what was meant. */
export function configWarnings(config: Config): string[] {
  const warnings = missedPools(config);
  if (config.channel === 'none') {
    warnings.push(
      'GKE is withdrawing channel: none. It refuses it to new customers, and to everyone from 2027-06-14. ' +
        'To keep a cluster at its version, set holdVersions: true instead.',
    );
  }
  if (config.dualStack && !config.network) {
    warnings.push('dualStack needs a custom-mode network, which the default network is not. Set network.');
  }
  return warnings;
}

function missedPools({ gcloudFlags = [], pools }: Config): string[] {
  return gcloudFlags.map(flagName).flatMap((flag) => {
    if (!passes({ gcloudFlags: [flag] }, NODE_FLAGS)) return [];
    const key = Object.keys(POOL_SETTINGS).find((name) => POOL_SETTINGS[name]?.flags === flag);
    const missed = Object.entries(pools).flatMap(([name, pool]) =>
      name === DEFAULT_POOL || passes(pool, flag) || (key && key in pool) ? [] : name,
    );
    if (missed.length === 0) return [];
    const fix = key ? `Use the key ${key}, which reaches every pool.` : "Add it to each pool's gcloudFlags.";
    return `${flag} in the top-level gcloudFlags reaches only ${DEFAULT_POOL}, not ${missed.join(', ')}. ${fix}`;
  });
}
