import type { Problem } from '../faults.js';
import { effectivePool } from '../pool.js';
import type { Path } from '../tree.js';
import type { Config } from '../types.js';

export const METADATA_VALUE_BYTES = 32 * 1024;
const TOTAL_BYTES = 512 * 1024;
const FIX = "Ship large files and scripts with a pool's bootstrap.";

export function oversizedValue(bytes: number | string): string {
  return `is ${bytes} bytes, and GKE's limit for a value is ${METADATA_VALUE_BYTES} (32 KB). ${FIX}`;
}

/** GKE's limits, in bytes, on what each pool's machines would get. */
export function* metadataProblems(config: Config): Iterable<Problem> {
  for (const [name, pool] of Object.entries(config.pools)) {
    const holder = (own: boolean): Path => (own ? ['pools', name, 'metadata'] : ['metadata']);
    let total = 0;
    for (const [key, value] of Object.entries(effectivePool(config, name).metadata ?? {})) {
      const bytes = Buffer.byteLength(value);
      total += key.length + bytes;
      if (bytes <= METADATA_VALUE_BYTES) continue;
      yield {
        path: [...holder(Object.hasOwn(pool.metadata ?? {}, key)), key],
        message: oversizedValue(bytes),
      };
    }
    if (total < TOTAL_BYTES) continue;
    const size = `is ${total} bytes in all${pool.metadata && config.metadata ? " with the cluster's" : ''}`;
    const message = `${size}, and GKE takes less than ${TOTAL_BYTES} (512 KB). ${FIX}`;
    yield { path: holder(pool.metadata !== undefined), message };
  }
}
