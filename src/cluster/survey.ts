import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import { readServerConfig } from '../gcloud/clusters.js';
import type { Cluster, ServerConfig } from '../gcloud/replies.js';
import { knownClusters } from '../kube/cluster-folder.js';
import type { Session } from '../model/session.js';
import { lookFor, onlyOne } from '../observe/find.js';
import { observe, readSizes } from '../observe/sizes.js';
import { initialVersion } from '../plan/cluster/versions.js';
import type { Observed } from '../plan/step.js';
import { ahead } from '../process/wait.js';

/** What a deploy finds before it plans. */
export interface Survey {
  observed: Observed | undefined;
  /** Where a new cluster may go, in order. */
  locations: string[];
  /** The version that a new cluster gets in a location. */
  versionIn(location: string): Promise<string | undefined>;
}

export async function survey(session: Session, config: Config, name: string): Promise<Survey> {
  const given = [config.location ?? []].flat();
  const locations = given.length > 0 ? given : [session.defaultLocation ?? []].flat();
  const offers = new Map<string, Promise<ServerConfig>>();
  const offerIn = (location: string): Promise<ServerConfig> => {
    const offer = offers.get(location) ?? ahead(readServerConfig(session.gcloud, location, session.signal));
    offers.set(location, offer);
    return offer;
  };

  // Each read costs a second, so the one that will probably be needed next runs beside the first.
  const probablyExists = given.length <= 1 && (await knownClusters(session.site, name)).length > 0;
  if (!probablyExists && config.version && locations[0]) void offerIn(locations[0]);
  let observed: Observed | undefined;
  if (probablyExists) {
    observed = (await observe(session, { name, location: given[0] })).observed;
  } else if (config.name) {
    const cluster = await findAmong(session, name, given);
    observed = cluster && { cluster, sizes: await readSizes(session, cluster) };
  }
  if (!observed && locations.length === 0) {
    throw new GketestError('bad-input', `There is no cluster ${name} yet, and no location to create it in.`, {
      hint: 'Give --location, set `location` in the config, or run `gcloud config set compute/zone ZONE`.',
    });
  }
  const versionIn = async (location: string): Promise<string | undefined> =>
    config.version && initialVersion(config.version, await offerIn(location), location, config.channel);
  return { observed, locations, versionIn };
}

async function findAmong(session: Session, name: string, locations: string[]): Promise<Cluster | undefined> {
  const places = locations.length > 0 ? locations : [undefined];
  const sightings = await Promise.all(places.map((location) => lookFor(session, { name, location })));
  const found = sightings.flatMap(({ cluster }) => cluster ?? []);
  const elsewhere = sightings[0]?.elsewhere;
  if (found.length === 0 && elsewhere) {
    session.emit({
      type: 'warning',
      message: `Another cluster named ${name} exists in ${elsewhere}. It is left alone.`,
    });
  }
  // The remains of a stockout may still be going away in an earlier location.
  const living = found.filter(({ status }) => status !== 'STOPPING' && status !== 'ERROR');
  return onlyOne(living) ?? found[0];
}
