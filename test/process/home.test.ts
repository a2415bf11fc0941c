import { expect, test } from 'vitest';
import { gketestHome } from '../../src/process/home.js';

test.each([
  [{ GKETEST_HOME: '/own', XDG_STATE_HOME: '/state', HOME: '/me' }, '/own'],
  [{ GKETEST_HOME: '', XDG_STATE_HOME: '/state', HOME: '/me' }, '/state/gketest'],
  [{ XDG_STATE_HOME: 'relative', HOME: '/me' }, '/me/.local/state/gketest'],
])('%j keeps files in %s', (env, folder) => {
  expect(gketestHome(env)).toBe(folder);
});
