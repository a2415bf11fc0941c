import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wrap } from '../../../src/cli/output/wrap.js';
import { table } from '../../../src/cli/render/table.js';

const POOLS = [
  ['POOL', 'STATUS', 'MACHINE', 'AUTOSCALING', 'READY'],
  ['loader', 'RUNNING', 'e2-standard-2', 'off', '3'],
];
const FINDINGS = [
  ['ok', 'gcloud', '588.0.0'],
  ['warning', 'helm', 'It is not on PATH, and charts cannot be installed without it.'],
];

test.each([
  [Number.POSITIVE_INFINITY, 'POOL    STATUS   MACHINE        AUTOSCALING  READY'],
  [45, 'POOL    STATUS   MACHINE        READY'],
  [30, 'POOL    STATUS   READY'],
])('in %d columns, what says least goes first', (columns, heading) => {
  expect(table(POOLS, { columns, optional: ['MACHINE'] }).split('\n')[0]).toBe(heading);
});

test('where dropping columns is not enough, each row is listed whole', () => {
  expect(table(POOLS, { columns: 30 })).toBe(
    'loader\n  status: RUNNING\n  machine: e2-standard-2\n  autoscaling: off  ready: 3',
  );
});

test('text wraps in its column, or at the margin', () => {
  expect(table(FINDINGS, { columns: 50 }).split('\n')).toEqual([
    'ok       gcloud  588.0.0',
    'warning  helm    It is not on PATH, and charts',
    '                 cannot be installed without it.',
  ]);
  expect(table(FINDINGS, { columns: 36 }).split('\n').slice(1)).toEqual([
    'warning  helm  It is not on PATH,',
    '  and charts cannot be installed',
    '  without it.',
  ]);
});

test('any table fits, and without optional columns loses no word', () => {
  const word = fc.stringMatching(/^[a-z0-9]{4,18}$/);
  const cell = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => words.join(' '));
  const rows = fc.array(fc.tuple(word, cell, cell, cell), { minLength: 1, maxLength: 5 });
  const property = fc.property(
    rows,
    fc.boolean(),
    fc.integer({ min: 30, max: 120 }),
    (body, headed, columns) => {
      const text = table([...(headed ? [['A', 'B', 'C', 'D']] : []), ...body], { columns });
      expect(text.split('\n').filter(({ length }) => length > columns)).toEqual([]);
      expect(text.match(/\w{4,}/g)).toEqual(body.flat().join(' ').split(' '));
    },
  );
  fc.assert(property, { seed: 3 });
});

test('wrapping keeps a command whole, and starts no line that a CI runner would obey', () => {
  expect(wrap('To delete it yourself: gketest destroy e2e --project p', 25)).toBe(
    'To delete it yourself:\ngketest destroy e2e --project p',
  );
  expect(wrap('gketest deploy has no option --name.', 25)).toBe('gketest deploy has no\noption --name.');
  expect(wrap('a long title ::error::x', 13)).toBe('a long title ::error::x');
});
