import { DEFAULT_POOL } from '../../config/defaults.js';
import { effectivePool } from '../../config/pool.js';
import { scopeUrls } from '../../config/scopes.js';
import type { Config } from '../../config/types.js';
import type { Cluster } from '../../gcloud/replies.js';

const SECRET_REFERENCE = /"(secretURI|gcpSecretManagerSecretUri)":/;

/**
 * Nodes can read Secret Manager only with the cloud-platform scope, which gcloud gives by itself only with a
 * `serviceAccount`. gketest does not add it: on the default account, that hands every pod the account's roles.
 */
export function secretAccessNotes(config: Config, cluster?: Cluster): string[] {
  const lacking = Object.keys(config.pools).filter((name) => {
    const {
      containerd,
      gcloudFlags = [],
      serviceAccount,
      scopes = ['gke-default'],
    } = effectivePool(config, name);
    if (!SECRET_REFERENCE.test(JSON.stringify(containerd ?? {}))) return false;
    const live = cluster?.nodePools.find((pool) => pool.name === name);
    const flags = [...gcloudFlags, ...(name === DEFAULT_POOL && !cluster ? (config.gcloudFlags ?? []) : [])];
    const asked = [...flags, ...scopeUrls(scopes, serviceAccount)];
    return !(live ? (live.config.oauthScopes ?? []) : asked).some((word) => word.includes('cloud-platform'));
  });
  if (lacking.length === 0) return [];
  return [
    `The containerd settings of ${lacking.join(', ')} name secrets, which nodes can read only with the cloud-platform scope. ` +
      'A pool gets it when it is created with `serviceAccount`, or with `scopes: [cloud-platform]`.',
  ];
}
