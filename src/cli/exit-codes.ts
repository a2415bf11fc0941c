import { constants } from 'node:os';
import type { ErrorCode } from '../errors.js';

const EXIT_CODES: Record<Exclude<ErrorCode, 'interrupted'>, number> = {
  failed: 1,
  'bad-input': 2,
  environment: 10,
  'no-capacity': 11,
  timeout: 12,
  'not-found': 13,
  refused: 14,
  leaked: 15,
};

export function exitCodeFor(code: ErrorCode, signal: NodeJS.Signals = 'SIGINT'): number {
  return code === 'interrupted' ? exitCodeOf({ exitCode: null, signal }) : EXIT_CODES[code];
}

/** What a shell would report for a program that ended in this way. */
export function exitCodeOf({ exitCode, signal }: { exitCode: number | null; signal?: string }): number {
  const number: number | undefined = constants.signals[signal as NodeJS.Signals];
  return exitCode ?? (number === undefined ? 1 : 128 + number);
}
