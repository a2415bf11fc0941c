import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { userKubeconfigPath } from '../../../src/kube/kubeconfig/paths.js';
import { scratchFolder } from '../../process/scratch.js';

test('the flag comes first, then KUBECONFIG, then the home folder', () => {
  expect(userKubeconfigPath({ HOME: '/me', KUBECONFIG: '/env' }, '~/flag')).toBe('/me/flag');
  expect(userKubeconfigPath({ HOME: '/me', KUBECONFIG: '/env' })).toBe('/env');
  expect(userKubeconfigPath({ HOME: '/me', KUBECONFIG: ':' })).toBe('/me/.kube/config');
});

test('of a list, it is the first file that exists, or else the last', () => {
  const folder = scratchFolder();
  const env = { KUBECONFIG: `:${folder}/a:${folder}/b:${folder}/c:` };
  expect(userKubeconfigPath(env)).toBe(`${folder}/c`);
  writeFileSync(`${folder}/b`, '');
  expect(userKubeconfigPath(env)).toBe(`${folder}/b`);
});
