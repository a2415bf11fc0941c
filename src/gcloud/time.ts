import * as z from 'zod';
import type { Gcloud } from './gcloud.js';

/**
 * Google's time in epoch milliseconds, from the `Date` header of a reply. The times in replies themselves
 * show a clock that is behind, but never one that is ahead. Nothing if it cannot be read.
 */
export async function readGoogleTime(
  gcloud: Gcloud,
  location: string,
  signal: AbortSignal,
): Promise<number | undefined> {
  const args = ['container', 'get-server-config', `--location=${location}`, '--log-http'];
  const reply = await gcloud.read(args, z.unknown(), signal).catch(() => void signal.throwIfAborted());
  return Date.parse(reply?.stderr.match(/(?<=^date: ).*/gim)?.at(-1) ?? '') || undefined;
}
