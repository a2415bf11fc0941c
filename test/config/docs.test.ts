import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const page = readFileSync('docs/config.md', 'utf8');

test('the config page names every key of a cluster, a pool and an add-on', () => {
  const { properties } = JSON.parse(readFileSync('config/gketest.schema.json', 'utf8'));
  const entries = [properties.pools, properties.addons].map(
    (map) => map.additionalProperties.anyOf[0].properties,
  );
  const keys = [properties, ...entries].flatMap(Object.keys);
  expect(keys.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});
