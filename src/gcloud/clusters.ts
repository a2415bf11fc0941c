import * as z from 'zod';
import { backoffMs, sleep } from '../process/wait.js';
import { locationNamedIn, unreachableZonesIn } from './classify.js';
import type { Gcloud } from './gcloud.js';
import { isGcloudError } from './gcloud-error.js';
import { type Cluster, clusterReply, type ServerConfig, serverConfigReply } from './replies.js';

export interface Place {
  name: string;
  location: string;
}

export function placeKey({ name, location }: Place): string {
  return `${location}/${name}`;
}

export interface Sighting {
  cluster?: Cluster;
  /** Another location that has a cluster of this name. */
  elsewhere?: string | undefined;
}

export function describeArguments({ name, location }: Place): string[] {
  return ['container', 'clusters', 'describe', name, `--location=${location}`];
}

export async function describeCluster(gcloud: Gcloud, place: Place, signal: AbortSignal): Promise<Sighting> {
  try {
    return { cluster: (await gcloud.read(describeArguments(place), clusterReply, signal)).value };
  } catch (error) {
    if (!isGcloudError(error, 'absent', 'wrong-location')) throw error;
    const named = locationNamedIn(error.text);
    // gcloud names the very same location when the cluster appears between its two requests.
    return named === place.location ? describeCluster(gcloud, place, signal) : { elsewhere: named };
  }
}

export interface Listing {
  clusters: Cluster[];
  /** Nothing may be concluded from a cluster's absence unless this is empty. */
  unreachable: string[];
}

const PARTIAL_RETRIES = 2;

/** Lists the project's clusters. A partial listing is asked for again, unless it already holds `wanted`. */
export async function listClusters(
  gcloud: Gcloud,
  { location, wanted }: { location?: string | undefined; wanted?: string },
  signal: AbortSignal,
): Promise<Listing> {
  const args = ['container', 'clusters', 'list', ...(location ? [`--location=${location}`] : [])];
  for (let attempt = 0; ; attempt++) {
    const { value: clusters, stderr } = await gcloud.read(args, z.array(clusterReply), signal);
    const unreachable = unreachableZonesIn(stderr);
    const enough = unreachable.length === 0 || clusters.some(({ name }) => name === wanted);
    if (enough || attempt === PARTIAL_RETRIES) return { clusters, unreachable };
    await sleep(backoffMs(attempt), signal);
  }
}

export async function readServerConfig(
  gcloud: Gcloud,
  location: string,
  signal: AbortSignal,
): Promise<ServerConfig> {
  const args = ['container', 'get-server-config', `--location=${location}`];
  return (await gcloud.read(args, serverConfigReply, signal)).value;
}
