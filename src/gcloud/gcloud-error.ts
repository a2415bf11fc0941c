import { type ErrorCode, GketestError } from '../errors.js';
import { classify, type FailureKind, quotaMetricIn } from './classify.js';

const MEANINGS: Partial<Record<FailureKind, { code: ErrorCode; hint?: string }>> = {
  stockout: {
    code: 'no-capacity',
    hint: 'Try another zone or machine type. A list under `location` is tried in order.',
  },
  quota: {
    code: 'no-capacity',
    hint: 'Ask for more quota, use fewer or smaller nodes, or free some with `gketest gc`. The zones of a region share its quota.',
  },
  addresses: {
    code: 'no-capacity',
    hint: 'Check the sizes under `ipRanges` and the subnet, and look for leaked clusters with `gketest list`.',
  },
  absent: { code: 'not-found' },
  'wrong-location': { code: 'not-found' },
  version: { code: 'bad-input', hint: 'See `gketest versions` for what is on offer.' },
  invalid: { code: 'bad-input' },
  login: { code: 'environment', hint: 'Log in with `gcloud auth login`, then run the command again.' },
  'api-disabled': {
    code: 'environment',
    hint: 'Enable it with `gcloud services enable`. `gketest doctor` lists the APIs that gketest needs.',
  },
  denied: {
    code: 'environment',
    hint: "Check the project and location, and the account's roles. `gketest doctor` tests them.",
  },
};

/** A failed gcloud call, or an operation that GKE finished with an error. */
export class GcloudError extends GketestError {
  readonly kind: FailureKind;
  /** gcloud's or GKE's own words. */
  readonly text: string;

  constructor(what: string, text: string, kind: FailureKind = classify(text)) {
    const { code, hint } = MEANINGS[kind] ?? { code: 'failed' };
    const metric = kind === 'quota' ? quotaMetricIn(text) : undefined;
    super(code, `${metric ? `The quota ${metric} is used up. ` : ''}${what}\n${text}`, { hint });
    this.kind = kind;
    this.text = text;
  }
}

export function isGcloudError(error: unknown, ...kinds: FailureKind[]): error is GcloudError {
  return error instanceof GcloudError && kinds.includes(error.kind);
}
