import { parseDuration } from '../duration.js';
import type { Problem } from '../faults.js';
import { isZone, regionOf } from '../location.js';
import { canStreamImages, effectivePool } from '../pool.js';
import type { Path } from '../tree.js';
import type { Config } from '../types.js';

const MOST_LABELS = 64;
const OWN_LABELS = 4;
const LONGEST_HOLD = '30d';

export function* labelProblems({
  labels = {},
  endpoint = 'public',
  waitFor = 'nodes',
}: Config): Iterable<Problem> {
  // Later commands must know these two, so they get labels of their own.
  const own = OWN_LABELS + Number(endpoint !== 'public') + Number(waitFor === 'none' || waitFor === 'api');
  const excess = Object.keys(labels).length + own - MOST_LABELS;
  if (excess <= 0) return;
  const cause = `has too many: a cluster takes ${MOST_LABELS}, and gketest sets ${own}.`;
  yield { path: ['labels'], message: `${cause} Remove ${excess}.` };
}

export function* holdProblems({ holdVersions, ttl, channel }: Config): Iterable<Problem> {
  if (!holdVersions) return;
  const path = ['holdVersions'];
  if (ttl === 'never' || (ttl && parseDuration(ttl) > parseDuration(LONGEST_HOLD))) {
    const cause = `lasts until the cluster expires and ${LONGEST_HOLD} at most, but ttl is ${ttl}.`;
    yield { path, message: `${cause} Shorten ttl, or remove holdVersions.` };
  }
  if (channel === 'none') {
    yield {
      path,
      message: 'is for a cluster in a channel; channel: none turns off auto-upgrade. Remove one.',
    };
  }
}

export function* streamingProblems(config: Config): Iterable<Problem> {
  for (const name of Object.keys(config.pools)) {
    const { imageStreaming, imageType } = effectivePool(config, name);
    if (!imageStreaming || canStreamImages(imageType)) continue;
    const fix = 'Use cos_containerd, or set imageStreaming: false on this pool.';
    yield { path: ['pools', name, 'imageType'], message: `${imageType} cannot stream images. ${fix}` };
  }
}

export function* zoneProblems(config: Config): Iterable<Problem> {
  const locations = [config.location ?? []].flat();
  const lists: [Path, string[] | undefined][] = [[['nodeLocations'], config.nodeLocations]];
  for (const [name, pool] of Object.entries(config.pools)) {
    lists.push([['pools', name, 'nodeLocations'], pool.nodeLocations]);
  }
  for (const [path, zones = []] of lists) {
    // With no location given, the zones must at least agree with each other.
    for (const location of locations.length > 0 ? locations : zones.slice(0, 1)) {
      const region = regionOf(location);
      const stray = zones.find((zone) => regionOf(zone) !== region);
      if (stray) {
        const fix = `Name zones of ${region}, or change location.`;
        yield { path, message: `${stray} is outside the region of ${location}. ${fix}` };
      } else if (path.length === 1 && zones.length > 0 && isZone(location) && !zones.includes(location)) {
        yield { path, message: `lacks ${location}, the cluster's own zone, which GKE requires. Add it.` };
      }
    }
  }
}
