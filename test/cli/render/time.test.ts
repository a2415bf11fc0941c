import { expect, test } from 'vitest';
import { age, elapsed, timeLeft } from '../../../src/cli/render/time.js';

test.each([
  [0, '0s'],
  [0.44, '0.4s'],
  [9.96, '10s'],
  [59.6, '1m00s'],
  [307, '5m07s'],
  [3599.7, '1h00m'],
  [187_200, '2d04h'],
])('%d seconds read as %s', (seconds, text) => {
  expect(elapsed(seconds)).toBe(text);
});

test('age and time left cover expired and everlasting clusters, and a clock that is behind', () => {
  const now = Date.parse('2027-01-05T18:00:00Z');
  expect(age('2027-01-05T14:40:00Z', now)).toBe('3h20m');
  expect(age('2027-01-05T18:00:03Z', now)).toBe('0s');
  expect(timeLeft('2027-01-05T18:30:00Z', now)).toBe('30m00s');
  expect(timeLeft('2027-01-04T12:00:00Z', now)).toBe('expired 1d06h ago');
  expect(timeLeft(null, now)).toBe('no expiry');
});
