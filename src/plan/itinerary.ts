// Where a cluster is tried next, after its creation has failed.
import { regionOf } from '../config/location.js';
import { GketestError } from '../errors.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';

/** `attemptTimeout` has passed. Any other deadline, such as an add-on's, would pass in the next location too. */
export class AttemptTimeout extends GketestError {}

export interface Itinerary {
  /** The location in hand, and those that this lap has yet to try. */
  ahead: string[];
  /** The locations that lacked capacity in this lap, which a later one may have. */
  full: string[];
  lap: number;
  remakes: number;
}

const REMAKES = 2;

export function itineraryOf(locations: string[]): Itinerary {
  return { ahead: locations, full: [], lap: 0, remakes: 0 };
}

/** Nothing if the failure is final. A new lap begins only if there is still time to wait for capacity. */
export function afterFailure(itinerary: Itinerary, error: unknown, mayWait: boolean): Itinerary | undefined {
  const { ahead, full, lap, remakes } = itinerary;
  const [failed = '', ...rest] = ahead;
  const onward = (next: string[], lacking: string[] = []): Itinerary | undefined => {
    const allFull = [...full, ...lacking];
    if (next.length > 0) return { ...itinerary, ahead: next, full: allFull };
    return mayWait && allFull.length > 0 ? { ahead: allFull, full: [], lap: lap + 1, remakes } : undefined;
  };
  if (isGcloudError(error, 'unhealthy', 'subnet-race')) {
    return remakes < REMAKES
      ? { ...itinerary, ahead: rest.length > 0 ? rest : ahead, remakes: remakes + 1 }
      : undefined;
  }
  if (error instanceof AttemptTimeout || isGcloudError(error, 'not-offered')) return onward(rest);
  if (isGcloudError(error, 'stockout', 'cluster-cap')) return onward(rest, [failed]);
  if (!isGcloudError(error, 'quota', 'addresses')) return undefined;
  // Quotas and subnets are regional, but for a few that cover the project or its network.
  const everywhere = /project quota|ALL_REGIONS|globally|available private IP space/i.test(error.text);
  const spared = rest.filter((location) => !everywhere && regionOf(location) !== regionOf(failed));
  return onward(
    spared,
    ahead.filter((location) => !spared.includes(location)),
  );
}
