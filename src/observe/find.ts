import { GketestError } from '../errors.js';
import { describeCluster, listClusters, type Sighting } from '../gcloud/clusters.js';
import type { Cluster, Pool } from '../gcloud/replies.js';
import type { Session } from '../model/session.js';

export interface Target {
  name: string;
  location?: string | undefined;
}

/** Reads a cluster in its location, or else looks for its name in the whole project. */
export async function lookFor({ gcloud, signal }: Session, { name, location }: Target): Promise<Sighting> {
  if (location) return describeCluster(gcloud, { name, location }, signal);
  const { clusters, unreachable } = await listClusters(gcloud, { wanted: name }, signal);
  const cluster = onlyOne(clusters.filter((candidate) => candidate.name === name));
  if (cluster) return { cluster };
  if (unreachable.length === 0) return {};
  throw new GketestError(
    'failed',
    `Cannot tell whether cluster ${name} exists: ${unreachable.join(', ')} did not respond.`,
    { hint: 'Give its --location, or try again.' },
  );
}

export function onlyOne(namesakes: Cluster[]): Cluster | undefined {
  const [first, second] = namesakes;
  if (!first || !second) return first;
  const locations = namesakes.map(({ location }) => location).join(' and ');
  throw new GketestError('bad-input', `There are clusters named ${first.name} in ${locations}.`, {
    hint: 'Say which with --location.',
  });
}

export async function requireCluster(session: Session, target: Target): Promise<Cluster> {
  const { cluster, elsewhere } = await lookFor(session, target);
  if (cluster) return cluster;
  throw notFound(session, target, elsewhere);
}

export function notFound(session: Session, { name, location }: Target, elsewhere?: string): GketestError {
  if (elsewhere) {
    const message = `There is no cluster ${name} in ${location}, but there is one in ${elsewhere}.`;
    return new GketestError('not-found', message, {
      hint: `If you mean that one, add --location ${elsewhere}.`,
    });
  }
  const where = `${location ? `${location} of ` : ''}project ${session.gcloud.scope.project}`;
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
