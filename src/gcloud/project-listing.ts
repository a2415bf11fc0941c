import * as z from 'zod';
import type { Gcloud } from './gcloud.js';
import { SharedRead } from './shared-read.js';

export interface Listed<T> {
  items: T[];
  /** gcloud exits 0 with a warning when some zones or regions did not answer. */
  partial: boolean;
}

/** A `list` command that the callers of one Gcloud share, so that deleting many clusters needs few listings. */
export function sharedListing<T>(
  args: string[],
  item: z.ZodType<T>,
): (gcloud: Gcloud, signal: AbortSignal) => Promise<Listed<T>> {
  const reads = new WeakMap<Gcloud, SharedRead<Listed<T>>>();
  return (gcloud, signal) => {
    const read =
      reads.get(gcloud) ??
      new SharedRead(async (inner) => {
        const { value, stderr } = await gcloud.read([...args, 'list'], z.array(item), inner);
        return { items: value, partial: /did not (succeed|respond)/i.test(stderr) };
      });
    reads.set(gcloud, read);
    return read.fresh(signal);
  };
}

/** The zone or region in a Compute Engine link, or `global`. */
export function locationIn(link: string): string {
  return /\/(?:zones|regions)\/([^/]+)\/[^/]+\/[^/]+$/.exec(link)?.[1] ?? 'global';
}
