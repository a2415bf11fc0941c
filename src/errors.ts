export type ErrorCode =
  | 'failed'
  | 'bad-input'
  | 'environment'
  | 'no-capacity'
  | 'timeout'
  | 'not-found'
  | 'refused'
  | 'leaked'
  | 'interrupted';

export interface ErrorDetails {
  /** The next step: often a command, ready to paste. */
  hint?: string;
  cause?: unknown;
}

/** Every error that gketest throws. `message` names the thing and the cause. */
export class GketestError extends Error {
  override name = 'GketestError';
  readonly code: ErrorCode;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, { hint, cause }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.hint = hint;
  }
}

/** Brings anything that was thrown into the family. An abort counts as an interruption. */
export function toGketestError(thrown: unknown): GketestError {
  if (thrown instanceof GketestError) return thrown;
  const name = thrown instanceof Error ? thrown.name : '';
  if (name === 'AbortError') return new GketestError('interrupted', 'Interrupted.', { cause: thrown });
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return new GketestError(name === 'TimeoutError' ? 'timeout' : 'failed', message, { cause: thrown });
}

export function messageOf(thrown: unknown): string {
  return toGketestError(thrown).message;
}
