import { expect, test } from 'vitest';
import { clusterName } from '../../src/config/names.js';
import { loadTarget } from '../../src/config/target.js';
import type { GketestEvent } from '../../src/events.js';
import { refusal, workspace } from './workspace.js';

const holding = (content: string): string => workspace({ 'gketest.yaml': content });

test('with no file, the environment names the cluster, by its original name', async () => {
  const env = { GKETEST_CLUSTER: 'PR_1', GKETEST_LOCATION: 'us-east1-b,us-east1-c' };
  expect(await loadTarget({ env, cwd: workspace() })).toStrictEqual({
    name: clusterName('PR_1'),
    location: ['us-east1-b', 'us-east1-c'],
  });
});

test('faults in other keys, and in values that are replaced, do not count', async () => {
  const cwd = holding(`name: e2e
project: Not A Project
location: moon
gcloudTrack: Beta
metadata: {motd: {file: gone}}
pools: {db: {nodes: many, nodes: 2}}`);
  const sources = { cwd, env: { GKETEST_PROJECT: 'mine' }, overrides: { location: 'us-east1' } };
  expect(await loadTarget(sources)).toEqual({
    name: 'e2e',
    project: 'mine',
    location: 'us-east1',
    gcloudTrack: 'beta',
  });
});

test('a syntax error elsewhere is a warning, and the project is still read', async () => {
  const events: GketestEvent[] = [];
  const cwd = holding('name: e2e\npools:\n\tdb: {\nproject: mine\nlocation:\n- us-east1-b\n');
  const target = await loadTarget({ cwd, env: {}, emit: (event) => events.push(event) });
  expect(target).toEqual({ name: 'e2e', project: 'mine', location: 'us-east1-b' });
  expect(events).toEqual([{ type: 'warning', message: expect.stringContaining('gketest.yaml:3') }]);
});

test.each([
  'project: a\nproject: b',
  'project: [a, b]',
  '{"project": "mine", "pools": {',
  'ttl: 1h\nproject:mine\n',
])('a project that %j leaves in doubt is not guessed', async (content) => {
  expect(await refusal(loadTarget({ cwd: holding(content), env: {} }))).toMatch(/^gketest.yaml:\d/);
});

test('a file that was asked for must exist', async () => {
  const loading = loadTarget({ files: ['gone.yaml'], env: {}, cwd: workspace() });
  expect(await refusal(loading)).toContain('does not exist');
});
