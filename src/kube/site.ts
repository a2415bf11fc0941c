import type { Emit } from '../events.js';

export interface ClusterRef {
  project: string;
  location: string;
  name: string;
}

/** Where gketest runs: what its programs are given, and where its files go. */
export interface Site {
  env: NodeJS.ProcessEnv;
  home: string;
  /** `gke` makes a context's name the one that gcloud gives it. */
  contextPrefix: string;
  /** If not empty, tokens come from a gcloud with these settings and none of the caller's. */
  credentialEnv: Record<string, string>;
  emit: Emit;
}

export function contextName({ contextPrefix }: Site, { project, location, name }: ClusterRef): string {
  return [contextPrefix, project, location, name].join('_');
}
