import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Kubeconfig, LISTS } from '../../../src/kube/kubeconfig/document.js';
import { withCluster } from '../../../src/kube/kubeconfig/merge.js';
import { withoutCluster } from '../../../src/kube/kubeconfig/remove.js';
import { parseYaml, printYaml } from '../../../src/kube/kubeconfig/yaml.js';

const ENTRY = { name: 'ours', cluster: { server: 'https://127.0.0.1:9' }, user: { exec: {} } };

const name = fc.constantFrom('ours', 'ours-2', 'prod', '007', 'no', 'null', '');
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string(),
  name,
  fc.constantFrom('1.10', '1e3', '<<', '~'),
);
const item = fc.record({
  name,
  context: fc.dictionary(text, fc.oneof(text, fc.array(text)), { maxKeys: 3 }),
});
const list = fc.option(fc.array(item, { maxLength: 4 }));
const kubeconfig = fc.record(
  { clusters: list, contexts: list, users: list, 'current-context': name, preferences: text },
  { requiredKeys: [] },
);

const throughFile = (config: Kubeconfig): Kubeconfig => parseYaml(printYaml(config))[0] as Kubeconfig;

test('a merge adds one entry and changes no other; doing it twice or undoing it loses nothing', () => {
  const property = fc.property(kubeconfig, (before: Kubeconfig) => {
    const merged = throughFile(withCluster(throughFile(before), ENTRY));
    const removed = withoutCluster(merged, 'ours');
    for (const key of LISTS) {
      expect(merged[key]?.filter((entry) => entry?.name === 'ours')).toHaveLength(1);
      expect(removed[key]).toEqual((before[key] ?? []).filter((entry) => entry?.name !== 'ours'));
    }
    expect([merged['current-context'], removed['current-context']]).toEqual(['ours', '']);
    expect(removed.preferences).toBe(before.preferences);
    expect(withCluster(merged, ENTRY)).toEqual(merged);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('a namespace and a proxy stay, but not the trust of an earlier cluster of that name', () => {
  const before = {
    clusters: [
      { name: 'ours', cluster: { 'proxy-url': 'socks5://127.0.0.1:9', 'certificate-authority': 'old' } },
    ],
    contexts: [{ name: 'ours', context: { namespace: 'tests', user: 'old' } }],
  };
  const { clusters, contexts } = withCluster(before, ENTRY);
  expect(clusters?.[0]?.cluster).toEqual({ ...ENTRY.cluster, 'proxy-url': 'socks5://127.0.0.1:9' });
  expect(contexts?.[0]?.context).toEqual({ namespace: 'tests', user: 'ours', cluster: 'ours' });
});
