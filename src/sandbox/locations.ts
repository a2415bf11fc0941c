import { invalid } from './server/api-error.js';

const REGIONS_WITHOUT_ZONE_A = ['us-east1', 'europe-west1'];

export function isZone(location: string): boolean {
  return /-[a-z]$/.test(location);
}

export function regionOf(location: string): string {
  return isZone(location) ? location.slice(0, -2) : location;
}

/** Where a cluster's nodes go unless it says otherwise. */
export function defaultZones(location: string): string[] {
  if (isZone(location)) return [location];
  const letters = REGIONS_WITHOUT_ZONE_A.includes(location) ? 'bcd' : 'abc';
  return [...letters].map((letter) => `${location}-${letter}`);
}

export function checkLocation(location: string): void {
  if (!/^[a-z]+-[a-z]+\d+(-[a-f])?$/.test(location)) throw invalid(`Location "${location}" does not exist.`);
}

export function checkNodeZones(location: string, zones: string[]): void {
  for (const zone of zones) {
    checkLocation(zone);
    if (!isZone(zone) || regionOf(zone) !== regionOf(location)) {
      throw invalid(
        `Specified location "${zone}" is not a valid zone in the cluster's region "${regionOf(location)}".`,
      );
    }
  }
}

/** `zones/Z` or `regions/R`. */
export function computeScope(location: string): string {
  return `${isZone(location) ? 'zones' : 'regions'}/${location}`;
}
