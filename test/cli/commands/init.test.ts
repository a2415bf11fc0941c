import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, test } from 'vitest';
import { loadConfig } from '../../../src/config/load.js';
import { packageFile } from '../../../src/package-files.js';
import { scratchFolder } from '../../process/scratch.js';

let cwd: string;
beforeEach(() => {
  cwd = scratchFolder();
});

const init = (...args: string[]) =>
  execa(process.execPath, [packageFile('bin', 'gketest.js'), 'init', ...args], { cwd, reject: false });
const read = (file: string): string => readFileSync(join(cwd, file), 'utf8');

test('the starter config is valid, also with its commented settings switched on', async () => {
  expect((await init()).stdout).toContain('Wrote gketest.yaml');
  expect(await loadConfig({ cwd, env: {} })).toMatchObject({ pools: { 'default-pool': { nodes: 2 } } });

  writeFileSync(join(cwd, 'gketest.yaml'), read('gketest.yaml').replace(/^( *)# (?= *[a-z]\w+:)/gm, '$1'));
  expect(await loadConfig({ cwd, env: {} })).toMatchObject({
    project: 'my-project',
    pools: { workers: { spot: true } },
  });
});

test('a config in another folder has the project and location given, and a schema comment that resolves', async () => {
  mkdirSync(join(cwd, 'ci'));
  await init('ci/e2e.yaml', '--project', 'storage-ci', '--region', 'europe-west4');

  const config = await loadConfig({ cwd, env: {}, files: ['ci/e2e.yaml'] });
  const schema = /\$schema=(.*)/.exec(read('ci/e2e.yaml'))?.[1] ?? '';

  expect(config).toMatchObject({ project: 'storage-ci', location: 'europe-west4' });
  expect(JSON.parse(read(join('ci', schema)))).toHaveProperty('properties.pools');
});

test('an existing config is overwritten only with --force', async () => {
  writeFileSync(join(cwd, 'gketest.yaml'), 'name: mine\n');

  expect(await init()).toMatchObject({ exitCode: 14, stderr: expect.stringContaining('--force') });
  expect(read('gketest.yaml')).toBe('name: mine\n');
  expect(existsSync(join(cwd, 'gketest.schema.json'))).toBe(false);

  expect((await init('--force')).exitCode).toBe(0);
  expect(read('gketest.yaml')).toContain('pools:');
});

test.each([[['--project', 'My Project']], [['missing/gketest.yaml']], [['cluster.json']]])(
  'init %j is refused, and writes nothing',
  async (args) => {
    expect((await init(...args)).exitCode).toBe(2);
    expect(readdirSync(cwd)).toEqual([]);
  },
);
