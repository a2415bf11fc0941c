import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.js';
import { packageFile } from '../../../src/package-files.js';
import { installCondaPackages } from '../../../src/sandbox/tools/conda.js';

const WORKFLOWS = ['github-tests.yml', 'github-gc.yml'];
const pathOf = (file: string): string => packageFile('docs', 'examples', file);

/** Every piece of text that a shell is given. */
function scriptsIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    /^run$|script$/.test(key) ? [inner].flat() : scriptsIn(inner),
  );
}

test('the GitHub workflows pass actionlint', async () => {
  const folder = await installCondaPackages(['actionlint'], { env: process.env, emit: () => {} });
  const { exitCode, all } = await execa(join(folder, 'actionlint'), WORKFLOWS.map(pathOf), {
    reject: false,
    all: true,
  });
  expect(exitCode, all).toBe(0);
});

test.each([...WORKFLOWS, 'gitlab-ci.yml'])('%s quotes its variables, and uses options that exist', (file) => {
  const scripts = scriptsIn(load(readFileSync(pathOf(file), 'utf8')));
  for (const script of scripts) {
    expect(script).not.toContain('{{');
    expect(script.replace(/"[^"]*"/g, '')).not.toContain('$');
  }
  const calls = scripts.flatMap((script) => /gketest (.*?)(?: -- |$)/.exec(script)?.[1] ?? []);
  expect(calls).not.toEqual([]);
  for (const [name, ...words] of calls.map((call) => call.split(' '))) {
    const options = createProgram().commands.find((command) => command.name() === name)?.options;
    expect(options?.map(({ long }) => long)).toEqual(
      expect.arrayContaining(words.filter((word) => word.startsWith('--'))),
    );
  }
});
