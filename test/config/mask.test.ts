import { expect, test } from 'vitest';
import { maskSecrets, secretsIn } from '../../src/config/mask.js';

const config = {
  metadata: { 'api-key': 'hunter-1', TestName: 'upgrade' },
  containerd: { registryHosts: [{ hosts: [{ header: [{ key: 'X-Auth', value: ['hunter-2'] }] }] }] },
  pools: { token: { machineType: 'e2-medium' } },
  addons: {
    'external-secrets': {
      repo: 'https://ci:hunter-3@charts.example.com',
      values: {
        rootPassword: 'hunter-4',
        existingSecret: 'kept',
        env: [{ name: 'DB_TOKEN', value: 'hunter-5' }],
      },
    },
    login: { kubectl: ['create', 'secret', 'generic', 'x', '--from-literal=pin=hunter-6'] },
    apart: {
      kubectl: ['create', 'secret', '--from-literal', 'pin=hunter-7', '--docker-password', 'hunter-8'],
    },
  },
};

test('secrets are masked in a copy, and names and references are not', () => {
  const masked = JSON.stringify(maskSecrets(config));
  expect(masked).toBe(JSON.stringify(config).replace(/hunter-\d/g, '***'));
  expect(config.metadata['api-key']).toBe('hunter-1');
});

test('the same secrets are listed for masking in logs', () => {
  expect(secretsIn(config).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8].map((index) => `hunter-${index}`));
});
