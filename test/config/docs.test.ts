import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { workspace } from './workspace.js';

const page = readFileSync('docs/config.md', 'utf8');

test('every config on the config page is valid', async () => {
  const samples = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, sample = '']) => sample);
  expect(samples.length).toBeGreaterThan(5);
  for (const sample of samples) {
    const cwd = workspace({ 'gketest.yaml': sample, 'crds.yaml': '', 'motd.txt': '' });
    await expect(loadConfig({ cwd, env: {} })).resolves.toHaveProperty('pools');
  }
});

test('the config page names every key of a cluster, a pool and an add-on', () => {
  const { properties } = JSON.parse(readFileSync('config/gketest.schema.json', 'utf8'));
  const entries = [properties.pools, properties.addons].map(
    (map) => map.additionalProperties.anyOf[0].properties,
  );
  const keys = [properties, ...entries].flatMap(Object.keys);
  expect(keys.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});
