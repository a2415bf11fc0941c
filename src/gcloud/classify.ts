export type FailureKind =
  | 'busy'
  | 'operation-cap'
  | 'rate-limit'
  | 'stockout'
  | 'quota'
  | 'addresses'
  | 'cluster-cap'
  | 'not-offered'
  | 'policy'
  | 'unhealthy'
  | 'subnet-race'
  | 'stale-labels'
  | 'gave-up'
  | 'wrong-location'
  | 'absent'
  | 'exists'
  | 'version'
  | 'invalid'
  | 'token-away'
  | 'login'
  | 'api-disabled'
  | 'denied'
  | 'in-use'
  | 'unknown-outcome'
  | 'other';

const NO_TOKEN = /problem refreshing (?:your current )?auth tokens|failed to impersonate/.source;
// config/credential-helper.sh has the same signs.
const SOURCE_AWAY =
  /temporarily.unavailable|currently unavailable|service unavailable|upstream connect error|unable to retrieve identity pool subject token|internal_failure|server_error|(?:status|code|error|http)\W{1,5}5\d\d\b/
    .source;

// Text first and status second, since 400 and 403 each cover passing and final errors. The first match wins.
const PATTERNS: [FailureKind, RegExp][] = [
  // gcloud advises logging in for this as for a lost login.
  ['token-away', new RegExp(`(?:${NO_TOKEN})[^]*(?:${SOURCE_AWAY})|database is locked`, 'i')],
  [
    'busy',
    /running incompatible operation|is currently (creating|upgrading|repairing|deleting|updating|operating)|wait and try again once it|currently being created, deleted, updated or repaired/i,
  ],
  ['operation-cap', /too many operations|concurrent operations quota/i],
  ['rate-limit', /quota exceeded for quota metric|rate ?limit ?exceeded/i],
  ['stockout', /GCE_STOCKOUT|ZONE_RESOURCE_POOL_EXHAUSTED|does not have enough resources available/i],
  ['quota', /insufficient (regional|project) quota|GCE_QUOTA_EXCEEDED|quota \\?'[\w-]+\\?' exceeded/i],
  ['addresses', /IP_SPACE_EXHAUSTED|available private IP space|secondary ranges per subnetwork/i],
  ['cluster-cap', /already has the maximum number of clusters|cannot create more than \d+ clusters/i],
  [
    'not-offered',
    /invalid machine type.*GCE_NOT_FOUND|GCE_NOT_FOUND.*machine ?type|does not exist in zone/is,
  ],
  [
    'policy',
    /constraints\/[\w.]+\W+violated|violates constraint|has no network named|service account .* is disabled/i,
  ],
  ['subnet-race', /networks\/[\w-]+\\?' is not ready|conflicts with existing subnetwork/i],
  ['unhealthy', /all cluster resources were brought up, but/i],
  ['stale-labels', /labels could not be set due to fingerprint mismatch/i],
  ['gave-up', /is still running|timed out waiting for operation/i],
  ['wrong-location', /did you mean \[[^\]]+\] in \[/i],
  ['absent', /not found: projects\/|no (cluster|node pool) named|the resource \\?'[^']+' was not found/i],
  ['exists', /already exists:/i],
  [
    'version',
    /no valid versions with the prefix|version \\?"[^"]*" is unsupported|version must be one of|more than a minor version at a time|cannot be greater than current master version/i,
  ],
  [
    'invalid',
    /auto_\w+ cannot be false when release_channel|must be less than \d+ (characters|bytes)|invalid (value for )?field|invalid node config|unrecognized arguments|argument --[\w-]+:/i,
  ],
  // A token that could not be refreshed for this reason says nothing about the login.
  ['unknown-outcome', /network connectivity issues|max retries exceeded|connection (aborted|reset)/i],
  [
    'login',
    /reauthentication (failed|required)|problem refreshing (your current )?auth tokens|invalid_grant|do not currently have an active account|does not have any valid credentials|failed to impersonate|code=401|UNAUTHENTICATED/i,
  ],
  ['api-disabled', /SERVICE_DISABLED|has not been used in project|API \[[^\]]+\] not enabled/i],
  ['in-use', /is already being used by/i],
  ['rate-limit', /code=429|'status': '?429|RESOURCE_EXHAUSTED/],
  ['denied', /code=403|PERMISSION_DENIED|required \\?["'][\w.]+\\?["'] permission|does not have permission/i],
  [
    'unknown-outcome',
    /code=5\d\d|'status': '?5\d\d|HTTPError 5\d\d|\b(UNAVAILABLE|INTERNAL|DEADLINE_EXCEEDED):|gcloud crashed|internal error|backend error|(service is currently|service) unavailable/i,
  ],
];

/** The class of an error text from gcloud or from a finished operation. */
export function classify(text: string): FailureKind {
  return PATTERNS.find(([, pattern]) => pattern.test(text))?.[0] ?? 'other';
}

/** gcloud's error, without the notes and warnings that come before it. */
export function errorText(stderr: string): string {
  const start = stderr.search(/^ERROR: /m);
  return (start < 0 ? stderr : stderr.slice(start)).replace(/^ERROR: (\(gcloud[\w.-]*\) )?/, '').trim();
}

/** Where gcloud saw a cluster that is not in the location it was given. */
export function locationNamedIn(text: string): string | undefined {
  return /did you mean \[[^\]]+\] in \[([a-z0-9-]+)\]/i.exec(text)?.[1];
}

/** The zones that a listing says it could not reach. */
export function unreachableZonesIn(stderr: string): string[] {
  const zones = /zones did not respond: (.*?)\.(\s|$)/is.exec(stderr)?.[1];
  return zones?.split(/,\s*/) ?? [];
}
