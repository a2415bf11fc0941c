// A reader follows the README and the guides, with the quotas of a new project.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { blocksIn, textOf, typedIn } from '../support/manual.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

const ON_SANDBOX = /^(gketest (--)?sandbox|GKETEST_SANDBOX=1) /;

/** Saves the files that `text` shows, types its commands into one shell, and gives all that they print. */
async function follow({ folder, env }: TestSandbox, text: string, only = /./): Promise<string> {
  const blocks = blocksIn(text);
  for (const { file, code } of blocks)
    if (file && !file.includes('/')) writeFileSync(join(folder, file), code);
  const bin = join(folder, 'node_modules', '.bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(packageFile(), join(folder, 'node_modules', 'gketest'));
  symlinkSync(packageFile('bin', 'gketest.js'), join(bin, 'gketest'));
  const script = blocks.flatMap(typedIn).filter((line) => only.test(line));
  const { exitCode, all } = await execa('bash', ['-e', '-c', script.join('\n')], {
    cwd: folder,
    env: { ...env, PATH: `${bin}${delimiter}${env.PATH}` },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    all: true,
  });
  expect(exitCode, all).toBe(0);
  return all;
}

test("the README's terminal run prints the lines that it shows", async () => {
  await using sandbox = await startSandbox({ newProject: true });
  const readme = textOf('README.md');

  const printed = await follow(sandbox, readme, ON_SANDBOX);

  // A log has the time of day where a terminal has a tick, and both have durations and random names.
  const steady = (text: string): string[] =>
    text
      .replace(/^(✔|[\d:]{8}( done)?) +| \(?[\d.]+s\)?|(?<=pool-)\S+/gm, '')
      .split('\n')
      .map((line) => line.split(/ +/).join(' '));
  const shown = blocksIn(readme).find(({ language }) => language === 'console')?.code ?? '';
  expect(steady(printed)).toEqual(expect.arrayContaining(steady(shown).slice(1, -1)));
  expect((await sandbox.state()).clusters).toEqual([]);
});

test('the laptop guide makes, changes and destroys a cluster', async () => {
  await using sandbox = await startSandbox({ newProject: true });
  const [offline = ''] = textOf('docs/laptop.md').split('\n## On GKE\n');

  const printed = await follow(sandbox, offline);

  expect(printed.match(/^gke-dev-\S+ +Ready /gm)).toHaveLength(2);
  expect(printed).toMatch(/^db +RUNNING .* 2 +2 /m);
  expect(printed).toMatch(/Upgraded from 1\.32\.\S+ to 1\.33\./);
  expect(printed).toContain('machineType: e2-standard-2 -> e2-standard-4 (in place, but GKE recreates');
  expect(printed).toContain('pools.db.nodes: 2 -> 1');
  expect(printed).toContain('Cluster dev is deleted.');
});

test("the CI guide's stockout moves the run to the second zone", async () => {
  await using sandbox = await startSandbox({ newProject: true });

  const printed = await follow(sandbox, textOf('docs/ci.md'), ON_SANDBOX);

  expect(printed).toMatch(/Running kubectl against \S+ in us-east1-c\./);
  expect((await sandbox.state()).clusters).toEqual([]);
});

test("the test suite guide's test passes, and leaves no cluster", async () => {
  await using sandbox = await startSandbox({ newProject: true });

  const printed = await follow(sandbox, textOf('docs/test-suite.md'), ON_SANDBOX);

  expect(printed).toMatch(/ pass 1\n/);
  expect((await sandbox.state()).clusters).toEqual([]);
});
