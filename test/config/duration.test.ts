import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../src/config/duration.js';
import { SEEDED } from './workspace.js';

test.each(['90m', '1h30m', '1.5h', '1H 30M', '90 minutes', '1 hour 30 min', '5400s'])(
  '%s is 1h30m',
  (text) => {
    expect(formatDuration(parseDuration(text))).toBe('1h30m');
  },
);

test('a formatted duration reads back as the same time', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 300_000_000 }), (seconds) => {
      expect(parseDuration(formatDuration(seconds * 1000))).toBe(seconds * 1000);
    }),
    SEEDED,
  );
});

test.each([
  ['12', 'has no unit'],
  ['1h30', 'is not a duration'],
  ['-1h', 'is not a duration'],
  ['1,5h', 'is not a duration'],
  ['', 'is not a duration'],
  ['1M', 'minutes or months'],
  ['30M', 'minutes or months'],
  ['1M 2d', 'minutes or months'],
  ['3 months', 'unknown unit'],
  ['0s', 'no time'],
  ['99999d', 'too long'],
])('%j is refused: %s', (text, cause) => {
  expect(() => parseDuration(text)).toThrow(cause);
});
