// gcloud's names for OAuth scopes. GKE's replies have the URLs.

const PREFIX = 'https://www.googleapis.com/auth/';
const BASIC = 'devstorage.read_only logging.write servicecontrol service.management.readonly trace.append';
/** GKE adds these by itself while logging and monitoring are on. */
const TELEMETRY = ['logging.write', 'monitoring'].map((name) => PREFIX + name);

export const SCOPE_ALIASES: Record<string, string> = {
  bigquery: 'bigquery',
  'cloud-platform': 'cloud-platform',
  'cloud-source-repos': 'source.full_control',
  'cloud-source-repos-ro': 'source.read_only',
  'compute-ro': 'compute.readonly',
  'compute-rw': 'compute',
  datastore: 'datastore',
  default: `${BASIC} monitoring.write pubsub`,
  'gke-default': `${BASIC} monitoring`,
  'logging-write': 'logging.write',
  monitoring: 'monitoring',
  'monitoring-read': 'monitoring.read',
  'monitoring-write': 'monitoring.write',
  pubsub: 'pubsub',
  'service-control': 'servicecontrol',
  'service-management': 'service.management.readonly',
  sql: 'sqlservice',
  'sql-admin': 'sqlservice.admin',
  'storage-full': 'devstorage.full_control',
  'storage-ro': 'devstorage.read_only',
  'storage-rw': 'devstorage.read_write',
  taskqueue: 'taskqueue',
  trace: 'trace.append',
  'userinfo-email': 'userinfo.email',
};

/** What gcloud sends for these scopes. With an account named, gke-default leaves the limits to its roles. */
export function scopeUrls(scopes: string[], account: string | undefined): string[] {
  return scopes.flatMap((scope) => {
    const names = scope === 'gke-default' && account ? 'cloud-platform userinfo.email' : SCOPE_ALIASES[scope];
    return names?.split(' ').map((name) => PREFIX + name) ?? scope;
  });
}

export function sameScopes(
  live: string[] = [],
  scopes: string[],
  { serviceAccount }: { serviceAccount?: string },
): boolean {
  // A reply does not tell whether the default account was named.
  return (serviceAccount === 'default' ? [undefined, serviceAccount] : [serviceAccount]).some((account) => {
    const urls = scopeUrls(scopes, account);
    return (
      urls.every((url) => live.includes(url)) && live.every((url) => [...urls, ...TELEMETRY].includes(url))
    );
  });
}
