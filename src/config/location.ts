const ZONE = /^(.*\d)-[a-z][a-z0-9]*$/;

export function isZone(location: string): boolean {
  return ZONE.test(location);
}

/** `us-east1` for both `us-east1-b` and `us-east1`. */
export function regionOf(location: string): string {
  return ZONE.exec(location)?.[1] ?? location;
}
