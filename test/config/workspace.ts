import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import type { Config } from '../../src/config/types.js';
import { writeFiles } from '../addons/files.js';
import { makeScratch, removeScratch } from '../support/scratch.js';

type Sources = Parameters<typeof loadConfig>[0];

export const SEEDED = { seed: 20270105, numRuns: 200 };

const root = makeScratch();
afterAll(() => removeScratch(root));

/** A new folder that holds `files`. */
export function workspace(files: Record<string, string | Buffer> = {}): string {
  return writeFiles(mkdtempSync(join(root, 'work ')), files);
}

/** Loads `content` as ./gketest.yaml. */
export function load(content: string | Buffer, sources: Sources = {}): Promise<Config> {
  return loadConfig({ env: {}, cwd: workspace({ 'gketest.yaml': content }), ...sources });
}

/** The message of the bad-input error that `loading` must end in. */
export async function refusal(loading: Promise<unknown>): Promise<string> {
  await expect(loading).rejects.toMatchObject({ name: 'GketestError', code: 'bad-input' });
  return loading.then(String, (error: Error) => error.message);
}
