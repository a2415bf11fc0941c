import { expect, test } from 'vitest';
import * as z from 'zod';
import { cluster } from '../../src/config/schema/cluster.js';
import { load } from './workspace.js';

const generated = z.toJSONSchema(cluster, { io: 'input', target: 'draft-7' });
// The reader drops $schema and x- keys before the validator sees them.
const schema = { title: 'gketest config', ...generated, patternProperties: { '^(\\$schema$|x-)': {} } };

test('the shipped JSON Schema is that of the validator', async () => {
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    '../../config/gketest.schema.json',
  );
});

test('it accepts a resolved config, and flags a misspelt key and a wrong type', async () => {
  const editor = z.fromJSONSchema(generated);
  expect(editor.safeParse(await load('version: 1.33', { preset: 'scylla-manager' })).error).toBeUndefined();
  expect(editor.safeParse({ version: 1.33, pools: { db: false } }).success).toBe(true);
  expect(editor.safeParse({ pools: { db: { nodse: 1 } } }).success).toBe(false);
  expect(editor.safeParse({ pools: { db: { nodes: [] } } }).success).toBe(false);
});
