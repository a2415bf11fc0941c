import { list, versions } from '../commands/list.js';
import { GketestError } from '../errors.js';
import type { ClusterList, VersionList } from '../model/reports.js';
import { call, openEnvironment } from './environment.js';
import type { Options } from './options.js';
import { givenLocation } from './site.js';

/** gketest's clusters in a project, or in one location of it. */
export async function listClusters(options: Options = {}): Promise<ClusterList> {
  const location = givenLocation(options);
  return call(await openEnvironment(options), {}, (session) => list(session, location));
}

/** The versions on offer in a location, by channel. */
export async function listVersions(options: Options = {}): Promise<VersionList> {
  const given = givenLocation(options);
  return call(await openEnvironment(options), {}, (session) => {
    const location = given ?? session.defaultLocation;
    if (location) return versions(session, location);
    throw new GketestError('bad-input', 'Versions differ by location, and none is set.', {
      hint: 'Give --location, or run `gcloud config set compute/zone ZONE`.',
    });
  });
}
