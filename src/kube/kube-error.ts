import { type ErrorCode, GketestError } from '../errors.js';
import type { RunResult } from '../process/run.js';

export type KubeErrorKind =
  | 'unreachable'
  | 'unauthorized'
  | 'forbidden'
  | 'not-found'
  | 'exists'
  | 'conflict'
  | 'unknown-kind'
  | 'transient'
  | 'login'
  | 'other';

// What config/credential-helper.sh says when it has no token, for good or for the moment.
const NO_TOKEN = /gcloud gave no token for kubectl/;
export const TOKEN_AWAY = /the source of gcloud's tokens is away/;

// The first that matches wins. kubectl and helm exit 1 for everything, so there is only their text.
const KINDS: [KubeErrorKind, RegExp][] = [
  ['login', NO_TOKEN],
  ['unreachable', TOKEN_AWAY],
  ['login', /getting credentials: /],
  ['unauthorized', /\(Unauthorized\)|must be logged in to the server|asked for the client to provide cred/],
  ['transient', /failed calling webhook/],
  [
    'unreachable',
    /connection to the server \S+ was refused|Unable to connect to the server|cluster unreachable/i,
  ],
  ['forbidden', /\(Forbidden\)| is forbidden: /],
  ['exists', /\(AlreadyExists\)| already exists/],
  ['conflict', /\(Conflict\)|the object has been modified/],
  ['not-found', /\(NotFound\)|release: not found/],
  ['transient', /\((TooManyRequests|InternalError|ServiceUnavailable|ServerTimeout|Timeout)\)|etcdserver: /],
  [
    'transient',
    /unable to handle the request|an error on the server|too many requests|error dialing backend/i,
  ],
  [
    'unreachable',
    /dial tcp |connection reset|TLS handshake timeout|Client\.Timeout|http2: |(unexpected|":) EOF/,
  ],
  ['unknown-kind', /no matches for kind|doesn't have a resource type|resource mapping not found/],
];

const CODES: Partial<Record<KubeErrorKind, ErrorCode>> = {
  login: 'environment',
  unauthorized: 'environment',
  forbidden: 'environment',
};

export const LOG_IN = 'Check the account with `gcloud auth list`, or run `gcloud auth login`.';
const HINTS: Partial<Record<KubeErrorKind, string>> = {
  login: LOG_IN,
  unauthorized: LOG_IN,
  forbidden: 'Give the account that permission: roles/container.admin has them all.',
  unreachable: 'Check that the cluster is running and that this machine can reach its endpoint.',
};

const REASON_LENGTH = 300;

/** A failed kubectl or helm call. */
export class KubeError extends GketestError {
  override name = 'KubeError';
  readonly kind: KubeErrorKind;
  readonly result: RunResult;
  /** The program's own words in one line, with the address of a server that was not reached. */
  readonly reason: string;

  constructor(result: RunResult, server?: string) {
    const kind = kindOf(result);
    const code = result.timedOut ? 'timeout' : (CODES[kind] ?? 'failed');
    const said = complaintOf(result);
    const tokenAway = TOKEN_AWAY.test(said);
    const named = !server || said.includes(server.replace('https://', ''));
    const address = kind !== 'unreachable' || tokenAway || named ? '' : ` (${server})`;
    const hint = tokenAway ? 'The login may well be good: run the command again.' : HINTS[kind];
    super(code, `${said}${address}\nThe command was: ${result.command}`, { hint });
    this.kind = kind;
    this.result = result;
    this.reason = `${said.replace(/\s+/g, ' ').slice(0, REASON_LENGTH)}${address}`;
  }
}

export function kindOf(result: RunResult): KubeErrorKind {
  if (result.timedOut) return 'unreachable';
  const complaint = complaintOf(result);
  return KINDS.find(([, pattern]) => pattern.test(complaint))?.[0] ?? 'other';
}

/** What the program said, less its log lines, which repeat it several times over. */
export function complaintOf({ stderr, timedOut, exitCode, signal }: RunResult): string {
  if (timedOut) return 'The cluster did not answer in time.';
  const said = stderr.replace(/^[IWE]\d{4} [\d:.]+ .*\n?/gm, '').trim() || stderr.trim();
  return said || `It ended with ${signal ?? `exit code ${exitCode}`} and no message.`;
}

const NO_CONNECTION =
  /connection to the server \S+ was refused|(Unable to connect to the server|failed to download openapi|cluster unreachable|unable to recognize).*dial tcp/i;

/** True if the call did nothing, and its one complaint is that it could not connect, or get a token just now. */
export function neverReached(result: RunResult): boolean {
  const complaint = complaintOf(result);
  const unconnected = complaint.split('\n').every((line) => NO_CONNECTION.test(line));
  return result.stdout === '' && (unconnected || TOKEN_AWAY.test(complaint));
}
