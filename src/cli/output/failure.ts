import { type ErrorCode, GketestError, toGketestError } from '../../errors.js';
import { paint } from './colour.js';
import { printable } from './printable.js';
import { printLine } from './streams.js';

/** The `error` of the JSON output. */
export interface Failure {
  code: ErrorCode;
  message: string;
  hint: string | null;
}

export function failureOf(thrown: unknown): Failure {
  const { code, message, hint } = toGketestError(thrown);
  return { code, message, hint: hint ?? null };
}

/** Says on stderr what went wrong and what to do next. */
export function printFailure(thrown: unknown, { verbose }: { verbose?: boolean }): Failure {
  const failure = failureOf(thrown);
  const label = failure.code === 'interrupted' ? '' : `${paint('red', 'Error:')} `;
  printLine(`${label}${printable(failure.message)}`);
  if (failure.hint) printLine(printable(failure.hint));
  if (failure.code === 'failed' && thrown instanceof Error && !(thrown instanceof GketestError)) {
    printLine(
      verbose ? printable(thrown.stack ?? '') : 'This was unexpected. --verbose shows where it arose.',
    );
  }
  return failure;
}
