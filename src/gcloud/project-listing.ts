import * as z from 'zod';
import { messageOf } from '../errors.js';
import { backoffMs, sleep } from '../process/wait.js';
import { classify } from './classify.js';
import type { Gcloud } from './gcloud.js';
import { SharedRead } from './shared-read.js';

export interface Listed<T> {
  items: T[];
  /** Why some or all may be missing. `refused`: the account may not list them. */
  gap?: { message: string; refused: boolean };
}

export type Lister<T> = (gcloud: Gcloud, signal: AbortSignal) => Promise<Listed<T>>;

/** gcloud exits 0 with this warning when zones did not answer, and even when the whole request was refused. */
const GAP = /^WARNING: (?=[^\n]*did not (?:succeed|respond))(.*)/ms;
const RETRIES = 2;

/** A `list` command that the callers of one Gcloud share, so that deleting many clusters needs few listings. */
export function sharedListing<T>(args: string[], permission: string, item: z.ZodType<T>): Lister<T> {
  const list = async (gcloud: Gcloud, signal: AbortSignal, attempt = 0): Promise<Listed<T>> => {
    const { items, why } = await gcloud.read([...args, 'list'], z.array(item), signal).then(
      ({ value, stderr }) => ({ items: value, why: GAP.exec(stderr)?.[1] }),
      (error: unknown) => ({ items: [], why: messageOf(error) }),
    );
    signal.throwIfAborted();
    if (!why) return { items };
    const refused = classify(why) === 'api-disabled' || /permission|forbidden/i.test(why);
    if (!refused && attempt < RETRIES && why.startsWith('Some requests')) {
      await sleep(backoffMs(attempt), signal);
      return list(gcloud, signal, attempt + 1);
    }
    const cause = refused ? `was refused (it needs the permission ${permission})` : 'is incomplete';
    const message = `The list of ${args.at(-1)} ${cause}: ${why.trim().replace(/\s*\n\s*/g, ' ')}`;
    return { items, gap: { message, refused } };
  };
  const reads = new WeakMap<Gcloud, SharedRead<Listed<T>>>();
  return (gcloud, signal) => {
    const read = reads.get(gcloud) ?? new SharedRead((inner) => list(gcloud, inner));
    reads.set(gcloud, read);
    return read.fresh(signal);
  };
}
