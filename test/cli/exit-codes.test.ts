import { expect, test } from 'vitest';
import { exitCodeFor, exitCodeOf } from '../../src/cli/exit-codes.js';

test.each([
  ['failed', 1],
  ['bad-input', 2],
  ['environment', 10],
  ['no-capacity', 11],
  ['timeout', 12],
  ['not-found', 13],
  ['refused', 14],
  ['leaked', 15],
] as const)('%s is exit code %i, also after a signal', (code, exitCode) => {
  expect(exitCodeFor(code)).toBe(exitCode);
  expect(exitCodeFor(code, 'SIGTERM')).toBe(exitCode);
});

test("another program's end is reported as a shell would", () => {
  expect(exitCodeOf({ exitCode: 0 })).toBe(0);
  expect(exitCodeOf({ exitCode: 7 })).toBe(7);
  expect(exitCodeOf({ exitCode: null, signal: 'SIGPIPE' })).toBe(141);
  expect(exitCodeOf({ exitCode: null })).toBe(1);
});
