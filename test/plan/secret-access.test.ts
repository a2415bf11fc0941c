import { expect, test } from 'vitest';
import { secretAccessNotes } from '../../src/plan/pool/secret-access.js';
import { liveOf } from './live.js';

const certificate = {
  fqdns: ['registry.test'],
  gcpSecretManagerCertificateConfig: { secretURI: 'projects/1/secrets/ca/versions/1' },
};
const containerd = {
  privateRegistryAccessConfig: { enabled: true, certificateAuthorityDomainConfig: [certificate] },
};
const config = { containerd, pools: { 'default-pool': {}, db: {} } };
const scope = ['--scopes=cloud-platform'];
const named = (...args) => /settings of (.*) name secrets/.exec(secretAccessNotes(...args).join())?.[1];

test.each([
  ['no scope', {}, 'default-pool, db'],
  ["the cluster's flag, which reaches only its first pool", { gcloudFlags: scope }, 'db'],
  ["a pool's flag", { pools: { 'default-pool': {}, db: { gcloudFlags: scope } } }, 'default-pool'],
  ['an account of its own', { serviceAccount: 'nodes@p.iam.gserviceaccount.com' }, undefined],
  ['no secret', { containerd: { writableCgroups: { enabled: true } } }, undefined],
])('new pools that could not read their registry secrets are named: %s', (_, change, pools) => {
  expect(named({ ...config, ...change })).toBe(pools);
});

test('a live pool is judged by the scopes that it has, since flags apply only at creation', () => {
  const { cluster } = liveOf(config);
  cluster.nodePools[1].config.oauthScopes = ['https://www.googleapis.com/auth/cloud-platform'];
  expect(named({ ...config, gcloudFlags: scope }, cluster)).toBe('default-pool');
});
