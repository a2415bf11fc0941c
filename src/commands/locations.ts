// When a list of locations moves on to its next entry.
import { parseDuration } from '../config/duration.js';
import { regionOf } from '../config/location.js';
import { GketestError, messageOf } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import type { Session } from '../model/session.js';
import { withDeadline } from '../process/wait.js';

/** `attemptTimeout` has passed. Any other deadline, such as an add-on's, would pass in the next location too. */
export class AttemptTimeout extends GketestError {}

/** The locations still worth trying after `error` in `failed`. */
export function nextLocations(error: unknown, failed: string, rest: string[]): string[] {
  if (isGcloudError(error, 'stockout') || error instanceof AttemptTimeout) return rest;
  if (!isGcloudError(error, 'quota', 'addresses')) return [];
  // Quotas and subnets are regional, but for a few that cover the project or its network.
  const recursEverywhere = /project quota|ALL_REGIONS|globally|available private IP space/i.test(error.text);
  return recursEverywhere ? [] : rest.filter((location) => regionOf(location) !== regionOf(failed));
}

export function withAttemptTimeout<T>(
  { signal }: Session,
  timeout: string | undefined,
  { name, location }: Place,
  attempt: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (!timeout) return attempt(signal);
  const waitingFor = (): string => `cluster ${name} in ${location}`;
  return withDeadline({ timeoutMs: parseDuration(timeout), signal, waitingFor }, (inner) =>
    attempt(inner).catch((cause: unknown) => {
      throw inner.aborted && !signal.aborted
        ? new AttemptTimeout('timeout', messageOf(inner.reason), { cause })
        : cause;
    }),
  );
}
