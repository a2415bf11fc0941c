import { type ApiError, unimplemented } from '../server/api-error.js';

/** Fields whose false is sent, because the API tells it from unset. */
const OPTIONAL_BOOLEANS = new Set([
  'allowExternalTraffic',
  'cpuCfsQuota',
  'defaultEnablePrivateNodes',
  'enableK8sCertsViaDns',
  'enableK8sTokensViaDns',
  'enablePrivateNodes',
  'enablePublicEndpoint',
  'gcpPublicCidrsAccessEnabled',
  'insecureKubeletReadonlyPortEnabled',
  'ipEndpointsConfig.enabled',
  'singleProcessOomKill',
  'swapConfig.enabled',
]);
const MAPS = new Set(['labels', 'resourceLabels', 'metadata', 'sysctls']);

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Leaves out false, zero and empty values, as JSON for protocol buffers does. */
export function withoutDefaults<T>(value: T, parent = ''): T {
  if (Array.isArray(value)) return value.map((item) => withoutDefaults(item)) as T;
  if (!isObject(value) || MAPS.has(parent)) return value;
  const entries = Object.entries(value).filter(([key, field]) => {
    if (field === false) return OPTIONAL_BOOLEANS.has(key) || OPTIONAL_BOOLEANS.has(`${parent}.${key}`);
    return field && (Array.isArray(field) || MAPS.has(key) ? Object.keys(field).length > 0 : true);
  });
  return Object.fromEntries(entries.map(([key, field]) => [key, withoutDefaults(field, key)])) as T;
}

/** Terraform sends many fields that hold nothing but their defaults. */
export function asksForSomething(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(asksForSomething);
  return Boolean(value) && !String(value).endsWith('UNSPECIFIED');
}

export function refuseOtherFields(message: object, known: string[], what: string): void {
  const other = Object.entries(message).find(
    ([key, value]) => !known.includes(key) && asksForSomething(value),
  );
  if (other) throw unimplemented(`${other[0]} in ${what}`);
}

/** Google's timestamps have more digits than JavaScript's. */
export function timestamp(epochMs: number): string {
  return new Date(epochMs).toISOString().replace('Z', '000Z');
}

export interface Condition {
  canonicalCode: string;
  message: string;
}

export function conditionsOf(error: ApiError | undefined): Condition[] {
  return error ? [{ canonicalCode: error.status, message: error.message }] : [];
}
