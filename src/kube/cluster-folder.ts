import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULTS } from '../config/defaults.js';
import type { RateLimit } from '../config/types.js';
import { namesIn, readRecord } from '../process/read-file.js';
import type { ClusterRef, Site } from './site.js';

/** What `cluster.json` holds: enough to make a call without parsing the kubeconfig or asking GKE. */
export interface ClusterRecord {
  version: 1;
  server: string;
  caCertificate?: string | undefined;
  rateLimit?: Partial<RateLimit> | undefined;
  /** The kubeconfigs that this cluster was merged into. */
  mergedInto?: string[] | undefined;
}

export function clustersFolder(site: Pick<Site, 'home'>): string {
  return join(site.home, 'clusters');
}

export function clusterFolder(site: Site, { project, location, name }: ClusterRef): string {
  // A project's id may hold a colon, at which KUBECONFIG would be split.
  return join(clustersFolder(site), [project, location, name].map(encodeURIComponent).join('_'));
}

export function privateKubeconfig(site: Site, ref: ClusterRef): string {
  return join(clusterFolder(site, ref), 'kubeconfig');
}

export function recordFile(site: Site, ref: ClusterRef): string {
  return join(clusterFolder(site, ref), 'cluster.json');
}

export function readClusterRecord(site: Site, ref: ClusterRef): Partial<ClusterRecord> {
  return readRecord<ClusterRecord>(recordFile(site, ref));
}

export function rateLimitOf(site: Site, ref: ClusterRef): RateLimit {
  return { ...DEFAULTS.rateLimit, ...readClusterRecord(site, ref).rateLimit };
}

/** The clusters which have a private kubeconfig. */
export function localClusters(site: Pick<Site, 'home'>): ClusterRef[] {
  return namesIn(clustersFolder(site))
    .filter((folder) => existsSync(join(clustersFolder(site), folder, 'kubeconfig')))
    .map((folder) => {
      const [project = '', location = '', name = ''] = folder.split('_').map(decodeURIComponent);
      return { project, location, name };
    });
}

export async function knownClusters(site: Site, name: string): Promise<ClusterRef[]> {
  return localClusters(site).filter((ref) => ref.name === name);
}
