import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { logReporter } from '../../../src/cli/progress/log.js';
import { GketestError } from '../../../src/errors.js';
import { about, step } from '../../../src/events.js';

beforeEach(() => void vi.useFakeTimers({ now: new Date('2027-01-05T18:00:00Z') }));
afterEach(() => void vi.useRealTimers().unstubAllEnvs());

test('a long wait has a heartbeat that says what is missing, and it ends with the step', () => {
  const lines: string[] = [];
  const { emit } = logReporter((line) => lines.push(line));
  emit({ type: 'step-start', id: 1, description: 'Wait for nodes' });
  emit({ type: 'step-progress', id: 1, detail: '1 of 4 Ready' });
  vi.advanceTimersByTime(45_000);
  emit({ type: 'step-progress', id: 1, detail: '3 of 4 Ready' });
  vi.advanceTimersByTime(20_000);
  emit({ type: 'step-end', id: 1, description: 'Wait for nodes', outcome: 'done', seconds: 65 });
  vi.advanceTimersByTime(600_000);
  expect(lines).toEqual([
    '18:00:00 start   Wait for nodes',
    '18:00:30 waiting Wait for nodes (30s): 1 of 4 Ready',
    '18:01:00 waiting Wait for nodes (1m00s): 3 of 4 Ready',
    '18:01:05 done    Wait for nodes (1m05s)',
  ]);
});

test('thirty steps do not flood the log', () => {
  const lines: string[] = [];
  const { emit, close } = logReporter((line) => lines.push(line));
  for (let id = 0; id < 30; id++) emit({ type: 'step-start', id, description: `Create pool p${id}` });
  vi.advanceTimersByTime(30_000);
  close();
  expect(lines.slice(30)).toHaveLength(6);
  expect(lines.at(-1)).toBe('18:00:30 waiting and 25 more');
});

test('lines name their cluster, and tell an interrupted step from a failed one', async () => {
  const lines: string[] = [];
  const { emit } = logReporter((line) => lines.push(line.slice(9)));
  const ending = (cluster: string, code: 'failed' | 'interrupted') =>
    step(about(cluster, emit), 'Create', async () => {
      vi.advanceTimersByTime(cluster === 'east' ? 30_000 : 0);
      throw new GketestError(code, 'No.');
    });
  await expect(ending('east', 'interrupted')).rejects.toThrow('No.');
  await expect(ending('west', 'failed')).rejects.toThrow('No.');
  about('west', emit)({ type: 'warning', message: 'Slow.' });
  expect(lines).toEqual([
    'start   [east] Create',
    'waiting [east] Create (30s)',
    'interrupted [east] Create (30s)',
    'start   [west] Create',
    'failed  [west] Create (0s)',
    'Warning: [west] Slow.',
  ]);
});

test('a long line goes on under its text', () => {
  vi.stubEnv('COLUMNS', '30');
  const lines: string[] = [];
  logReporter((line) => lines.push(line)).emit({
    type: 'note',
    message: 'The nodes of this pool are recreated.',
  });
  expect(lines).toEqual(['18:00:00 The nodes of this\n         pool are recreated.']);
});
