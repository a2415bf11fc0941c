import { join } from 'node:path';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { makeScratch, removeScratch } from '../support/scratch.js';

/** A folder that goes when the test ends. */
export function scratchFolder(): string {
  const folder = makeScratch();
  onTestFinished(() => removeScratch(folder));
  return folder;
}

/** Makes a program of `source`, whose imports start at src/. Gives the command that runs it. */
export async function programOf(source: string): Promise<string[]> {
  const outfile = join(scratchFolder(), 'program.mjs');
  await build({
    stdin: { contents: source, resolveDir: packageFile('src') },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: {
      js: "import { createRequire as make } from 'node:module'; const require = make(import.meta.url);",
    },
  });
  return [process.execPath, outfile];
}
