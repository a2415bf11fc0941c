import type { Problem } from '../faults.js';
import type { Config } from '../types.js';

export function* addressProblems({ ipRanges = {} }: Config): Iterable<Problem> {
  const earlier: { key: string; first: number; end: number }[] = [];
  for (const [key, range] of Object.entries(ipRanges)) {
    const [address, bits] = range.split('/');
    if (!address) continue;
    const path = ['ipRanges', key];
    const size = 2 ** (32 - Number(bits));
    const given = address.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0);
    const first = given - (given % size);
    if (first !== given) {
      const start = [24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join('.');
      yield { path, message: `${range} does not start at the edge of a /${bits}. Write ${start}/${bits}.` };
    }
    const other = earlier.find((span) => span.first < first + size && first < span.end);
    if (other) yield { path, message: `overlaps ipRanges.${other.key}. Move one, or give only sizes.` };
    earlier.push({ key, first, end: first + size });
  }
}
