import { createReadStream } from 'node:fs';
import { messageOf } from '../../errors.js';

const REASONS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'may not be read by this user',
};

/** Stops soon after `limit` bytes, so that an endless pipe or a huge file costs nothing. */
export async function readUpTo(source: string | AsyncIterable<Buffer>, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of typeof source === 'string' ? createReadStream(source) : source) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > limit) break;
  }
  return Buffer.concat(chunks);
}

/** Completes "The file …". */
export function whyUnreadable(thrown: unknown): string {
  return REASONS[(thrown as NodeJS.ErrnoException).code ?? ''] ?? `cannot be read (${messageOf(thrown)})`;
}
