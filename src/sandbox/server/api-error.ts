import type { ZodType } from 'zod';

const STATUSES = {
  INVALID_ARGUMENT: [400, 'badRequest'],
  FAILED_PRECONDITION: [400, 'failedPrecondition'],
  UNAUTHENTICATED: [401, 'authError'],
  PERMISSION_DENIED: [403, 'forbidden'],
  NOT_FOUND: [404, 'notFound'],
  ALREADY_EXISTS: [409, 'alreadyExists'],
  RESOURCE_EXHAUSTED: [429, 'rateLimitExceeded'],
  INTERNAL: [500, 'backendError'],
  UNAVAILABLE: [503, 'backendError'],
} as const;

export type Status = keyof typeof STATUSES;

/** A refusal, in the form that Google's APIs give it. */
export class ApiError extends Error {
  readonly status: Status;

  constructor(status: Status, message: string) {
    super(message);
    this.status = status;
  }

  toResponse(): Response {
    const { message, status } = this;
    const [code, reason] = STATUSES[status];
    const errors = [{ message, domain: 'global', reason }];
    return Response.json({ error: { code, message, errors, status } }, { status: code });
  }
}

export function invalid(message: string): ApiError {
  return new ApiError('INVALID_ARGUMENT', message);
}

/** A 400 rather than a 501, which clients would take for a passing fault. */
export function unimplemented(what: string): ApiError {
  return invalid(`The gketest sandbox does not implement ${what}.`);
}

/** Anything else that was thrown is the sandbox's own bug, and goes to its log. */
export function toApiError(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  console.error(thrown);
  return new ApiError('INTERNAL', `The sandbox failed: ${thrown instanceof Error ? thrown.message : thrown}`);
}

export function parseBody<T>(schema: ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `Invalid value at '${path.join('.')}': ${message}.` : `${message}.`,
  );
  throw invalid(faults.join(' '));
}
