// How gketest says that something remains.
import { GketestError, messageOf } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import { shellLine } from '../process/quote.js';
import type { GcRequest, Leak } from './gc-report.js';
import type { Leftovers } from './reports.js';
import { commandFor, type Session } from './session.js';

/** The error for a delete that failed. Its hint is the command that removes what remains. */
export function leakOf(
  session: Session,
  place: Place,
  cause: unknown,
  hint = commandFor(session, 'destroy', place),
): GketestError {
  if (cause instanceof GketestError && cause.code === 'leaked') return cause;
  const message = `Cluster ${place.name} in ${place.location} could not be deleted, and may remain: ${messageOf(cause)}`;
  return new GketestError('leaked', message, { hint, cause });
}

export function leakError(summary: string, leaks: Leak[]): GketestError {
  return new GketestError('leaked', [summary, ...leaks.map(({ message }) => message)].join('\n'), {
    hint: leaks.map(({ command }) => command).join('\n'),
  });
}

/** Deletes the disks and firewall rules whose cluster is gone. */
export function orphansCommand({ program, gcloud }: Session, { location, owner }: GcRequest = {}): string {
  const scope = [...(location ? ['--location', location] : []), ...(owner ? ['--owner', owner] : [])];
  return shellLine([...program, 'gc', '--disks', '--project', gcloud.scope.project, ...scope]);
}

export function describeSpared({ rehearsal }: Session, { spared }: Pick<Leftovers, 'spared'>): string[] {
  const verb = rehearsal ? 'would remain' : 'remains';
  return spared.map(
    ({ kind, name, location, reason }) => `The ${kind} ${name} in ${location} ${verb}: ${reason}`,
  );
}

/** For where no result shows them. */
export function warnOfSpared(session: Session, leftovers: Pick<Leftovers, 'spared'>): void {
  for (const message of describeSpared(session, leftovers)) session.emit({ type: 'warning', message });
}
