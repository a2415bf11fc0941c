import { createHash } from 'node:crypto';
import type { Context } from '../kube/context.js';
import type { KubeObject } from './objects.js';

/** How to put something into a cluster. */
export interface Installer {
  /** Changes when, and only when, what would be installed does. */
  digest: string;
  /** Where `digest` depends on the paths of this machine, one that does not. */
  portableDigest?: string;
  /** What a plan shows. */
  command: string[];
  /** Where else to look for pods when it fails, such as a chart's hooks. */
  namespace?: string;
  /** Applying it twice may do harm, so it waits for the nodes, by when the API has settled. */
  once?: boolean;
  /** Gets what `apply` needs into an empty folder, once for all its tries. */
  fetch?(ctx: Context, folder: string): Promise<void>;
  /** Returns the objects to wait for. `changed` says that another version was installed before. */
  apply(ctx: Context, attempt: { folder: string; changed: boolean }): Promise<KubeObject[]>;
}

/** Something that gketest installs and waits for: an add-on, or a pool's bootstrap loader. */
export interface Workload extends Installer {
  /** Its key in the cluster's record. */
  key: string;
  /** Completes "Install …". */
  title: string;
  /** The keys of the workloads that must be ready first. */
  after: string[];
  /** False if it is done once applied, ready or not. */
  wait: boolean;
  timeoutMs: number;
  /** What to do when it has timed out. */
  timeoutHint: string;
  /** It is ready only once it runs on every node of this pool. */
  pool?: string;
}

/** Our own deadline ends a long call, and it starts only once the nodes are there. */
export const UNLIMITED_MS = 24 * 3_600_000;

export function digestOf(...parts: unknown[]): string {
  const sorted = (_key: string, value: unknown): unknown =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return sha256(JSON.stringify(parts, sorted));
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
