import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { writeStepOutputs } from '../../../src/cli/output/step-outputs.js';
import type { GketestEvent } from '../../../src/events.js';
import type { ClusterInfo } from '../../../src/model/reports.js';
import { makeScratch, removeScratch } from '../../support/scratch.js';
import { readStepOutputs } from '../../support/step-outputs.js';

const folder = makeScratch();
afterAll(() => removeScratch(folder));

const cluster = { name: 'e2e', location: 'us-east1-b', kubeconfig: '/a\nEOF\nname=other' } as ClusterInfo;

test('a value with line breaks stays one output, and earlier outputs are kept', async () => {
  const file = join(folder, 'outputs');
  writeFileSync(file, 'earlier=1\n');
  await writeStepOutputs({ env: { GITHUB_OUTPUT: file }, emit: () => {} }, cluster);
  expect(readStepOutputs(file)).toEqual({ earlier: '1', ...cluster, json: JSON.stringify(cluster) });
});

test('outputs that cannot be written are a warning, since the cluster is up', async () => {
  const events: GketestEvent[] = [];
  await writeStepOutputs({ env: { GITHUB_OUTPUT: folder }, emit: (event) => events.push(event) }, cluster);
  expect(events).toEqual([
    { type: 'warning', message: expect.stringContaining('outputs could not be written') },
  ]);
});
