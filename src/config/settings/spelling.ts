// gcloud's containerd and system config files say the same as GKE's replies, in other spellings.
import { isMap } from '../merge.js';

const API_NAMES: Record<string, string> = {
  linuxconfig: 'linuxnodeconfig',
  sysctl: 'sysctls',
  hugepageconfig: 'hugepages',
};

const NANOSECONDS: Record<string, number> = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 6e10, h: 3.6e12 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ns|us|µs|ms|s|m|h)/g;

/** Whether `live` has everything that `wanted` sets. Maps may hold more; lists must have the same items. */
export function satisfies(live: unknown, wanted: unknown, key = ''): boolean {
  if (Array.isArray(wanted)) {
    const items = Array.isArray(live) ? live : [];
    if (items.length !== wanted.length) return false;
    // Mirrors are tried in order. No other list's order means anything.
    if (key === 'hosts') return wanted.every((item, index) => satisfies(items[index], item));
    return wanted.every((item) => items.some((candidate) => satisfies(candidate, item)));
  }
  if (isMap(wanted)) {
    const entries = new Map(
      Object.entries(isMap(live) ? live : {}).map(([name, value]) => [plainKey(name), value]),
    );
    return Object.entries(wanted).every(([name, value]) =>
      satisfies(entries.get(plainKey(name)), value, name),
    );
  }
  // GKE leaves out false, zero and empty text, but for the one setting that is on unless it is stated.
  if (live === undefined) return plainKey(key) === 'cpucfsquota' ? wanted === true : !wanted;
  return plainValue(live, key) === plainValue(wanted, key);
}

/** `cpuCFSQuota` is `cpuCfsQuota` there, and `hugepage_size2m` is `hugepageSize2m`. */
function plainKey(key: string): string {
  const plain = key.toLowerCase().replaceAll('_', '');
  return Object.hasOwn(API_NAMES, plain) ? (API_NAMES[plain] ?? plain) : plain;
}

/** 1024 may come back as "1024", and `1m` as `1m0s` or `60s`. */
function plainValue(value: unknown, key: string): string {
  const text = String(value).trim().replace(/\s+/g, ' ');
  if (/policy$|scope$|mode$/i.test(key)) return text.toLowerCase();
  if (text === '' || text.replace(DURATION_PART, '') !== '') return text;
  const parts = [...text.matchAll(DURATION_PART)];
  return `${Math.round(parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (NANOSECONDS[unit] ?? 0), 0))}ns`;
}
