import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { workspace } from '../config/workspace.js';
import { startSandbox } from '../support/sandbox.js';

const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];
const matchesIn = (page, pattern) =>
  [...readFileSync(page, 'utf8').matchAll(pattern)].map(([, found]) => found);

/** The files that the samples name. */
const SAMPLE_FILES = { 'crds.yaml': '', 'motd.txt': '', 'tune.sh': '', 'values.yaml': '' };

test("the README's sandbox commands run as they are written", async () => {
  await using sandbox = await startSandbox();
  const lines = matchesIn('README.md', /^gketest (--sandbox .*)$/gm);
  const printed = [];
  for (const line of lines) {
    const { exitCode, stdout, stderr } = await sandbox.gketest(line.split(' '), {
      env: { GKETEST_SANDBOX: undefined },
    });
    expect(exitCode, stderr).toBe(0);
    printed.push(stdout);
  }
  expect(printed).toHaveLength(5);
  expect(printed[1].match(/ Ready /g)).toHaveLength(3);
  expect((await sandbox.state()).clusters).toEqual([]);
});

test('every config in the manual is valid', async () => {
  const samples = pages.flatMap((page) =>
    matchesIn(page, /```yaml\n(.*?)```/gs).map((sample) => ({ page, sample })),
  );
  expect(samples.length).toBeGreaterThan(8);
  for (const { page, sample } of samples) {
    const cwd = workspace({ ...SAMPLE_FILES, 'gketest.yaml': sample });
    await expect(loadConfig({ cwd, env: {} }), page).resolves.toHaveProperty('pools');
  }
});

test('every link in the manual leads to a file', () => {
  const targets = pages.flatMap((page) =>
    matchesIn(page, /\]\((?!https?:|#)([^)#]+)/g).map((link) => join(dirname(page), link)),
  );
  expect(targets.length).toBeGreaterThan(20);
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});
