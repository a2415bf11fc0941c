import { type ErrorCode, GketestError } from '../errors.js';
import { classify, type FailureKind } from './classify.js';
import { quotaHint, quotaMetricsIn } from './quota.js';

const MEANINGS: Partial<Record<FailureKind, { code: ErrorCode; hint?: string }>> = {
  stockout: {
    code: 'no-capacity',
    hint: 'Try another zone or machine type. A list under `location` is tried in order.',
  },
  quota: { code: 'no-capacity' },
  'cluster-cap': {
    code: 'no-capacity',
    hint: 'Delete expired clusters with `gketest gc`, or use another location. A list under `location` is tried in order.',
  },
  'not-offered': {
    code: 'no-capacity',
    hint: "Check a pool's `machineType` and `accelerator`, or use a location that has them. A list under `location` is tried in order.",
  },
  policy: {
    code: 'failed',
    hint: 'The project or its organisation does not allow this, in any location. Change the config, or ask its administrator.',
  },
  addresses: {
    code: 'no-capacity',
    hint: 'Check the sizes under `ipRanges` and the subnet, and look for leaked clusters with `gketest list`.',
  },
  absent: { code: 'not-found' },
  'wrong-location': { code: 'not-found' },
  version: { code: 'bad-input', hint: 'See `gketest versions` for what is on offer.' },
  invalid: { code: 'bad-input' },
  'token-away': {
    code: 'environment',
    hint: 'The service that gcloud gets its tokens from stayed away. The login may well be good: run the command again.',
  },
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
    const metrics = kind === 'quota' ? quotaMetricsIn(text) : [];
    const usedUp = metrics.map((metric) => `The quota ${metric} is used up. `).join('');
    super(code, `${usedUp}${what}\n${text}`, { hint: kind === 'quota' ? quotaHint(metrics) : hint });
    this.kind = kind;
    this.text = text;
  }
}

export function isGcloudError(error: unknown, ...kinds: FailureKind[]): error is GcloudError {
  return error instanceof GcloudError && kinds.includes(error.kind);
}
