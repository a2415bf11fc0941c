const ZONE = /^(.*\d)-[a-z][a-z0-9]*$/;

export function isZone(location: string): boolean {
  return ZONE.test(location);
}

/** `us-east1` for both `us-east1-b` and `us-east1`. */
export function regionOf(location: string): string {
  return ZONE.exec(location)?.[1] ?? location;
}

/** How many zones a cluster or pool spans. Unless told otherwise, GKE spreads a regional one over three. */
export function zoneCount(location: string, nodeLocations: string[] | undefined): number {
  return nodeLocations?.length ?? (isZone(location) ? 1 : 3);
}

/** The project in a network's or subnet's path. A bare name has none. */
export function projectIn(path = ''): string | undefined {
  return /(?:^|\/)projects\/([^/]+)\//.exec(path)?.[1];
}
