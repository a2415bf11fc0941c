import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, writeSync } from 'node:fs';

/**
 * Writes a text file in place, for one that cannot be replaced. The room is claimed first, with blank
 * lines that no parser minds, so a full disk leaves the old text and no moment shows a stale tail.
 */
export function overwriteFile(path: string, text: string): void {
  const file = openSync(path, 'r+');
  try {
    const { size } = fstatSync(file);
    const length = Buffer.byteLength(text);
    const padded = Buffer.alloc(Math.max(size, length), '\n');
    try {
      writeFrom(file, padded, size);
    } catch (error) {
      ftruncateSync(file, size);
      throw error;
    }
    padded.write(text);
    writeFrom(file, padded, 0);
    ftruncateSync(file, length);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function writeFrom(file: number, bytes: Buffer, offset: number): void {
  for (let at = offset; at < bytes.length; ) at += writeSync(file, bytes, at, bytes.length - at, at);
}
