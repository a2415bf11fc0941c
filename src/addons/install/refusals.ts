// Which of a cluster's refusals pass with time, and which are about the account.
import { GketestError } from '../../errors.js';
import { complaintOf, KubeError, neverReached } from '../../kube/kube-error.js';

/** The cluster is not ready for this yet. The message says what is missing. */
export class NotYet extends Error {}

/** In each of these the request was turned down, so repeating it is safe. */
const PASSING: [RegExp, (match: RegExpExecArray) => string][] = [
  [/no matches for kind \\?"([^"\\]+)/, ([, kind]) => `kind ${kind} is not registered`],
  [/doesn't have a resource type "([^"]+)"/, ([, type]) => `resource type ${type} is not registered`],
  [
    /failed calling webhook \\?"([^"\\]+)\\?": (.*)/,
    ([, hook, why]) => `webhook ${hook} is not serving: ${why}`,
  ],
  [/namespace (\S+) because it is being terminated/, ([, name]) => `namespace ${name} is being deleted`],
  [/serviceaccount "default" not found/, () => 'the default service account is not there'],
  // GKE gives every namespace a quota, whose count lags at first and is contended by parallel creates.
  [
    /status unknown for quota|cannot be fulfilled on resourcequotas/,
    () => "the namespace's quota is being counted",
  ],
  [/could not find the requested resource/, () => 'a kind is not served'],
  [/another operation \(install\/upgrade\/rollback\) is in progress/, () => 'another helm is at work'],
];

const WARDEN = /(GKE Warden|GKEAutopilot) authz/;
const NO_PERMISSION = /cannot \w+ resource|attempting to grant RBAC permissions|requires one of \[/;

export function isDenial(error: unknown): error is KubeError {
  return error instanceof KubeError && NO_PERMISSION.test(complaintOf(error.result));
}

/** What `error` says is missing, if waiting may cure it. A call that was cut off counts only if it is `repeatable`. */
export function stillMissing(error: unknown, repeatable: boolean): string | undefined {
  if (error instanceof NotYet) return error.message;
  if (!(error instanceof KubeError)) return undefined;
  // Not all of stderr, whose log lines tell of aggregated APIs that have nothing to do with the call.
  const complaint = complaintOf(error.result);
  if (NO_PERMISSION.test(complaint)) return undefined;
  for (const [pattern, describe] of PASSING) {
    const match = pattern.exec(complaint);
    if (match) return describe(match);
  }
  const outage = repeatable ? ['unreachable', 'transient'].includes(error.kind) : neverReached(error.result);
  return outage ? `the Kubernetes API is failing: ${complaint.split('\n')[0]}` : undefined;
}

/** A clearer error if the account was not allowed to do `what`. */
export function permissionError(error: unknown, what: string): GketestError | undefined {
  if (!isDenial(error)) return undefined;
  if (WARDEN.test(error.result.stderr)) {
    return new GketestError('failed', `Autopilot lets no account ${what}: ${complaintOf(error.result)}`, {
      hint: "Keep the add-on out of GKE's own namespaces, such as kube-system, or use a Standard cluster.",
      cause: error,
    });
  }
  return new GketestError('environment', `The account may not ${what}: ${complaintOf(error.result)}`, {
    hint: 'Grant it roles/container.admin on the project, or cluster-admin in the cluster, and deploy again.',
    cause: error,
  });
}
