import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.js';
import { packageFile } from '../../../src/package-files.js';
import { installCondaPackages } from '../../../src/sandbox/tools/conda.js';
import { scratchFolder } from '../../process/scratch.js';
import { blocksIn, textOf } from '../../support/manual.js';

const EXAMPLES = readdirSync(packageFile('docs', 'examples')).filter((file) =>
  /^git(hub|lab)-.*\.yml$/.test(file),
);
const pathOf = (file: string): string => packageFile('docs', 'examples', file);

/** Every piece of text that a shell is given. */
function scriptsIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    /^run$|script$/.test(key) ? [inner].flat() : scriptsIn(inner),
  );
}

test("the GitHub workflows pass actionlint, which holds them to action.yml's inputs and outputs", async () => {
  const tools = await installCondaPackages(['actionlint'], { env: process.env, emit: () => {} });
  // actionlint reads an action's metadata only from the workflow's own repository.
  const cwd = scratchFolder();
  for (const folder of ['.git', '.github/workflows']) mkdirSync(join(cwd, folder), { recursive: true });
  for (const file of ['action.yml', 'action'])
    cpSync(packageFile(file), join(cwd, file), { recursive: true });
  const workflows = [
    ...EXAMPLES.filter((name) => name.startsWith('github-')).map((file) => ({
      file: `.github/workflows/${file}`,
      code: textOf(pathOf(file)),
    })),
    ...blocksIn(textOf('docs/ci.md')),
  ];
  for (const { file, code } of workflows)
    if (file) writeFileSync(join(cwd, file), code.replaceAll('OWNER/gketest@main', './'));
  const { exitCode, all } = await execa(join(tools, 'actionlint'), { cwd, reject: false, all: true });
  expect(exitCode, all).toBe(0);
});

test.each(EXAMPLES)('%s quotes its variables, and uses options that exist', (file) => {
  const scripts = scriptsIn(load(readFileSync(pathOf(file), 'utf8')));
  for (const script of scripts) {
    expect(script).not.toContain('{{');
    expect(script.replace(/"\$\(.*\)"|"[^"]*"/g, '')).not.toContain('$');
  }
  const calls = scripts.flatMap((script) => /gketest (.*?)(?: -- |\)|$)/m.exec(script)?.[1] ?? []);
  expect(calls).not.toEqual([]);
  for (const [name, ...words] of calls.map((call) => call.split(' '))) {
    const command = createProgram().commands.find((each) => each.name() === name);
    const options = (command?.commands.find((each) => each.name() === words[0]) ?? command)?.options;
    expect(options?.map(({ long }) => long)).toEqual(
      expect.arrayContaining(words.filter((word) => word.startsWith('--'))),
    );
  }
});
