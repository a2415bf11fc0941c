import { gc } from '../commands/gc.js';
import { labelValue } from '../config/names.js';
import { GketestError } from '../errors.js';
import type { GcRequest, GcResult } from '../model/gc-report.js';
import type { PlanReport } from '../model/reports.js';
import { call, openEnvironment, rehearse } from './environment.js';
import type { Options } from './options.js';
import { givenLocation } from './site.js';

export type GcOptions = Options & GcRequest;

/** Destroys gketest's expired clusters. What could not be deleted is in `failed`, and is not thrown. */
export async function collectGarbage(options: GcOptions = {}): Promise<GcResult> {
  const request = requestOf(options);
  return call(await openEnvironment(options), {}, (session) => gc(session, request));
}

export async function planGarbageCollection(options: GcOptions = {}): Promise<PlanReport> {
  const request = requestOf(options);
  return rehearse(await openEnvironment(options), {}, (session) => gc(session, request));
}

function requestOf(options: GcOptions): GcRequest {
  const { owner, disks, unverified, location } = options;
  if (unverified && !disks) throw new GketestError('bad-input', '--unverified goes with --disks.');
  // Either would otherwise widen the collection to the whole project.
  if (owner?.trim() === '') throw new GketestError('bad-input', 'The owner to collect for is empty.');
  if (location?.includes(',')) {
    throw new GketestError('bad-input', 'gc takes one location.', {
      hint: 'Leave it out to cover them all.',
    });
  }
  // An account's label is the part before its @.
  return {
    location: givenLocation(options),
    owner: owner && labelValue(owner.replace(/(?<=.)@.*/, '')),
    disks,
    unverified,
  };
}
