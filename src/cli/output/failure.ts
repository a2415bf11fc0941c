import { type ErrorCode, GketestError, toGketestError } from '../../errors.js';
import { paint } from './colour.js';
import { printable } from './printable.js';
import { printLine } from './streams.js';
import { columnsOf, wrap } from './wrap.js';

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
  const text = [failure.message, ...(failure.hint ? [failure.hint] : [])].map(printable).join('\n');
  printLine(wrap(label + text, columnsOf(process.stderr)));
  if (failure.code === 'failed' && thrown instanceof Error && !(thrown instanceof GketestError)) {
    printLine(
      verbose ? printable(thrown.stack ?? '') : 'This was unexpected. --verbose shows where it arose.',
    );
  }
  return failure;
}
