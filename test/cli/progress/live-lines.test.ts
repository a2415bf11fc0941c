import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { liveLines } from '../../../src/cli/progress/live-lines.js';

function linesFor(count: number, columns: number, rows: number): string[] {
  const steps = Array.from({ length: count }, (_, index) => ({
    description: `Create pool number-${index}`,
    detail: '2 of 4 nodes are Ready',
    started: performance.now() - 7_200_000,
  }));
  return liveLines(steps, '*', { columns, rows }).map((line) => stripVTControlCharacters(line));
}

test('each step has a line with its elapsed time and what it waits for', () => {
  expect(linesFor(2, 80, 24)).toEqual([
    '* Create pool number-0 2h00m  2 of 4 nodes are Ready',
    '* Create pool number-1 2h00m  2 of 4 nodes are Ready',
  ]);
});

test('a small window keeps the elapsed time and counts the steps that do not fit', () => {
  expect(linesFor(30, 22, 5)).toEqual(['* Create pool … 2h00m', '* Create pool … 2h00m', '  and 28 more']);
});

test('the lines never wrap or scroll', () => {
  const sizes = [
    fc.integer({ min: 1, max: 60 }),
    fc.integer({ min: 12, max: 200 }),
    fc.integer({ min: 3, max: 70 }),
  ] as const;
  const property = fc.property(...sizes, (count, columns, rows) => {
    const lines = linesFor(count, columns, rows);
    return lines.length < rows && lines.every((line) => line.length < columns);
  });
  fc.assert(property, { seed: 2 });
});
