import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../process/scratch.js';

export type Files = Record<string, string | Buffer | object>;

/** Objects are written as JSON, and whatever starts with `#!` is executable. */
export function writeFiles(folder: string, files: Files): string {
  for (const [name, content] of Object.entries(files)) {
    const data = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data, { mode: data.toString().startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** A folder that lasts as long as the test. */
export function folderWith(files: Files = {}): string {
  return writeFiles(scratchFolder(), files);
}
