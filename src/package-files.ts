import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GketestError } from './errors.js';

/** The path of a file that ships with gketest, whether this code runs from source or from a bundle. */
export function packageFile(...segments: string[]): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json'))) {
    if (folder === dirname(folder)) {
      throw new GketestError('environment', "gketest's own files are missing.", {
        hint: 'Install it again.',
      });
    }
    folder = dirname(folder);
  }
  return join(folder, ...segments);
}
