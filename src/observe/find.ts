// Looks for what a name means, and reads clusters whose place is known.
import { regionOf } from '../config/location.js';
import { GketestError } from '../errors.js';
import { describeCluster, listClusters, type Place, type Sighting } from '../gcloud/clusters.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import { aboutMember, byMember, mapMembers } from '../model/group.js';
import { isSameCluster } from '../model/labels.js';
import { type Match, matchName, type Target } from '../model/names.js';
import type { Grouped } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { halfTakenBy } from './stock.js';

/** What a name means. Several lookups can share one listing of `candidates`. */
export async function find(session: Session, target: Target): Promise<Match> {
  const { pinned, runId } = target;
  if (!pinned) {
    const listing = await candidates(session, target);
    const match = matchName(listing, target);
    if (runId && match.clusters.length === 0) match.clusters = await halfTakenBy(session, listing, runId);
    session.subjects.push(...match.clusters);
    return match;
  }
  const { cluster } = await lookFor(session, pinned);
  if (!cluster || isSameCluster(cluster, pinned)) return { clusters: cluster ? [cluster] : [] };
  throw new GketestError('not-found', `Cluster ${pinned.name} is gone, and another one now has its name.`, {
    hint: 'To work on the new one, attach to it.',
  });
}

/** The project's clusters. It throws rather than let a gap in the listing pass for the target's absence. */
export async function candidates(session: Session, target: Target): Promise<Cluster[]> {
  const { name, locations = [] } = target;
  const { clusters, unreachable } = await listClusters(
    session.gcloud,
    { wanted: name },
    session.signal,
  ).catch((error: unknown) => {
    // An account may be allowed to read a cluster, but not to list them.
    if (locations.length === 0 || !isGcloudError(error, 'denied')) throw error;
    return { clusters: [], unreachable: locations };
  });
  if (unreachable.length === 0) return clusters;
  const match = matchName(clusters, target);
  if (match.group || (locations.length === 0 && match.clusters.length === 0)) {
    const what = match.group ? `which clusters group ${name} has` : `whether cluster ${name} exists`;
    throw new GketestError('failed', `Cannot tell ${what}: ${unreachable.join(', ')} did not respond.`, {
      hint: match.group ? 'Try again, or name each cluster.' : 'Give its --location, or try again.',
    });
  }
  const unseen = locations.filter(
    (location) =>
      unreachable.some((zone) => [zone, regionOf(zone)].includes(location)) &&
      !match.clusters.some((cluster) => cluster.location === location),
  );
  const sightings = await Promise.all(unseen.map((location) => lookFor(session, { name, location })));
  return [...clusters, ...sightings.flatMap(({ cluster }) => cluster ?? [])];
}

/** For a command that works on one cluster. */
export async function findOne(session: Session, target: Target): Promise<Cluster> {
  return soleCluster(session, target, await find(session, target));
}

/** A command for one cluster, as a command for a name. */
export function onCluster<A extends unknown[], T>(
  command: (session: Session, cluster: Cluster, ...args: A) => Promise<T>,
  ...args: A
): (session: Session, target: Target) => Promise<T> {
  return async (session, target) => command(session, await findOne(session, target), ...args);
}

/** The same for a name that may be a group's, whose members are then worked on side by side. */
export function onEach<T>(
  command: (session: Session, cluster: Cluster, member?: string) => Promise<T>,
): (session: Session, target: Target) => Promise<T | Grouped<T>> {
  return async (session, target) => {
    const match = await find(session, target);
    if (!match.group) return command(session, soleCluster(session, target, match));
    const clusters = await mapMembers(byMember(match.clusters), (cluster, member) =>
      command(aboutMember(session, member), cluster, member),
    );
    return { name: target.name, clusters };
  };
}

function soleCluster(session: Session, target: Target, { clusters, group, elsewhere }: Match): Cluster {
  if (!clusters[0]) throw notFound(session, target, elsewhere);
  if (!group) return clusters[0];
  throw new GketestError('bad-input', `${target.name} is a group, and this command works on one cluster.`, {
    hint: `Name one of: ${clusters.map(({ name }) => name).join(', ')}.`,
  });
}

/** A fresh read of a cluster whose place is known. */
export function lookFor({ gcloud, signal }: Session, place: Place): Promise<Sighting> {
  return describeCluster(gcloud, place, signal);
}

export async function requireCluster(session: Session, place: Place): Promise<Cluster> {
  const { cluster } = await lookFor(session, place);
  if (cluster) return cluster;
  throw notFound(session, { name: place.name, locations: [place.location] });
}

export function notFound(
  session: Session,
  { name, locations = [] }: Target,
  elsewhere?: string,
): GketestError {
  const given = locations.join(' or ');
  if (elsewhere) {
    const message = `There is no cluster ${name} in ${given}, but there is one in ${elsewhere}.`;
    return new GketestError('not-found', message, {
      hint: `If you mean that one, add --location ${elsewhere}.`,
    });
  }
  const where = `${given && `${given} of `}project ${session.gcloud.scope.project}`;
  return new GketestError('not-found', `There is no cluster ${name} in ${where}.`, {
    hint: `\`${session.program.join(' ')} list\` shows the clusters that exist.`,
  });
}

export function requirePool(cluster: Cluster, name: string): Pool {
  const pool = cluster.nodePools.find((candidate) => candidate.name === name);
  if (pool) return pool;
  throw new GketestError('not-found', `Cluster ${cluster.name} has no pool ${name}.`, {
    hint: `Its pools are: ${cluster.nodePools.map((other) => other.name).join(', ') || 'none'}.`,
  });
}
