import { GketestError } from '../errors.js';

export const CHANNELS = ['rapid', 'regular', 'stable', 'extended', 'none'] as const;

const ALIASES = ['latest', 'default', 'oldest'];
const VERSION = /^v?(1\.\d{1,3}(?:\.\d{1,4}(?:-gke\.\d{1,9})?)?)$/;

/** A version as GKE spells it: `v1.33` and `1.33.x` become `1.33`, `Latest` becomes `latest`. */
export function normaliseVersion(text: string): string {
  const written = String(text).trim().toLowerCase();
  if (ALIASES.includes(written)) return written;
  const version = VERSION.exec(written.replace(/\.[x*]$/, ''))?.[1];
  if (version) return version;
  throw new GketestError('bad-input', `${JSON.stringify(text)} is not a GKE version.`, {
    hint: 'Write 1.33, 1.33.5, 1.33.5-gke.1200, latest, default or oldest.',
  });
}

/** Negative when `a` is older than `b`. */
export function compareVersions(a: string, b: string): number {
  const left = numbersOf(a);
  const right = numbersOf(b);
  for (let index = 0; index < Math.max(left.length, right.length); index++) {
    const difference = (left[index] ?? 0) - (right[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

/** 33 for `1.33.5-gke.1200`. */
export function minorOf(version: string): number {
  return numbersOf(version)[1] ?? Number.NaN;
}

/** Compares whole components: `1.3` does not match `1.33.5`. */
export function matchesVersion(version: string, prefix: string): boolean {
  const whole = numbersOf(version);
  const wanted = numbersOf(prefix);
  return wanted.length > 0 && wanted.every((part, index) => part === whole[index]);
}

/** Whether `version` is `wanted`, which may be only the start of a version, or a later one. */
export function hasReached(version: string, wanted: string): boolean {
  return compareVersions(version, wanted) >= 0;
}

function numbersOf(version: string): number[] {
  return (version.match(/\d+/g) ?? []).map(Number);
}
