import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkHome, gketestHome } from '../../src/process/home.js';
import { run } from '../../src/process/run.js';
import { programOf, scratchFolder } from './scratch.js';

test.each([
  [{ GKETEST_HOME: '/own', XDG_STATE_HOME: '/state', HOME: '/me' }, '/own'],
  [{ GKETEST_HOME: '', XDG_STATE_HOME: '/state', HOME: '/me' }, '/state/gketest'],
  [{ XDG_STATE_HOME: 'relative', HOME: '/me' }, '/me/.local/state/gketest'],
])('%j keeps files in %s', (env, folder) => {
  expect(gketestHome(env)).toBe(folder);
});

test('a home is made and left empty, and one that is a file is refused', () => {
  const home = join(scratchFolder(), 'new', 'home');
  checkHome(home);
  expect(readdirSync(home)).toEqual([]);
  writeFileSync(join(home, 'file'), '');
  expect(() => checkHome(join(home, 'file'))).toThrow('is not a folder');
});

test('a home with room for only a small file is full', async () => {
  const home = scratchFolder();
  const check = await programOf("import { checkHome } from './process/home.js'; checkHome(process.argv[2]);");
  const { stderr } = await run(['sh', '-c', 'ulimit -f 8; exec "$@"', 'sh', ...check, home], {
    env: process.env,
  });
  expect(stderr).toContain(`${home}, is full.`);
  expect(readdirSync(home)).toEqual([]);
});
