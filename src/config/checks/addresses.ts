import type { Problem } from '../faults.js';
import { spanOf } from '../schema/network.js';
import type { Config } from '../types.js';

export function* addressProblems({ ipRanges = {} }: Config): Iterable<Problem> {
  const earlier: { key: string; first: number; end: number }[] = [];
  for (const [key, range] of Object.entries(ipRanges)) {
    const [address, bits] = range.split('/');
    if (!address) continue;
    const path = ['ipRanges', key];
    const { first, end, exact } = spanOf(range);
    if (exact !== range) {
      yield { path, message: `${range} does not start at the edge of a /${bits}. Write ${exact}.` };
    }
    const other = earlier.find((span) => span.first < end && first < span.end);
    if (other) yield { path, message: `overlaps ipRanges.${other.key}. Move one, or give only sizes.` };
    earlier.push({ key, first, end });
  }
}
