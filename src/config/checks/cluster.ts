import type { Problem } from '../faults.js';
import { isZone, regionOf } from '../location.js';
import { effectivePool, streamingObstacle } from '../pool.js';
import type { Path } from '../tree.js';
import type { Config } from '../types.js';

const MOST_LABELS = 64;
const OWN_LABELS = 4;
const STOCK_LABELS = 4;

export function* labelProblems({
  labels = {},
  endpoint = 'public',
  waitFor = 'nodes',
  stock,
}: Config): Iterable<Problem> {
  // Later commands must know these two, so they get labels of their own.
  const own =
    OWN_LABELS +
    (stock ? STOCK_LABELS : 0) +
    Number(endpoint !== 'public') +
    Number(waitFor === 'none' || waitFor === 'api');
  const excess = Object.keys(labels).length + own - MOST_LABELS;
  if (excess <= 0) return;
  const cause = `has too many: a cluster takes ${MOST_LABELS}, and gketest sets ${own}.`;
  yield { path: ['labels'], message: `${cause} Remove ${excess}.` };
}

export function* stockProblems({ stock, waitFor }: Config): Iterable<Problem> {
  if (!stock || waitFor !== 'none') return;
  const cause =
    'cannot go with waitFor: none, since a cluster is claimed and checked through its Kubernetes API.';
  yield { path: ['stock'], message: `${cause} Remove one of them.` };
}

export function* featureProblems({ dualStack, dataplaneV2 }: Config): Iterable<Problem> {
  if (dualStack && dataplaneV2 === false) {
    yield { path: ['dualStack'], message: 'needs Dataplane V2. Remove dataplaneV2: false.' };
  }
}

export function* streamingProblems(config: Config): Iterable<Problem> {
  for (const name of Object.keys(config.pools)) {
    const { imageStreaming, imageType, version = config.version } = effectivePool(config, name);
    const message = imageStreaming && streamingObstacle(imageType, version);
    if (message) yield { path: ['pools', name, 'imageType'], message };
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
