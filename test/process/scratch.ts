import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { onTestFinished, vi } from 'vitest';
import { packageFile } from '../../src/package-files.js';

/** A folder that goes when the test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'gketest-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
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

/** Waits until `look` gives something true, however loaded the machine. */
export function eventually<T>(look: () => T): Promise<T> {
  return vi.waitUntil(look, { timeout: 120_000, interval: 20 }) as Promise<T>;
}
