// What gketest has installed is noted in the cluster itself, so that no command needs local state.
import type { Config, PoolConfig } from '../config/types.js';
import type { Context } from '../kube/context.js';
import { KubeError } from '../kube/kube-error.js';
import { asList, type KubeObject } from './objects.js';
import { APPLY } from './sources/apply.js';
import type { Workload } from './workload.js';

const FORMAT = 1;

export interface Entry {
  /** Absent from the start of a change until it has succeeded. */
  digest?: string;
  portableDigest?: string | undefined;
  objects?: KubeObject[];
  allowedPods?: PoolConfig['allowedPods'];
}

export type InstallRecord = Map<string, Entry>;

type EntryKind = 'addon' | 'bootstrap' | 'allowed-pods';

export function keyOf(kind: EntryKind, name: string): string {
  return `${kind}.${name}`;
}

/** The entries of one kind, by the name of their add-on or pool. */
export function entriesOf(record: InstallRecord, kind: EntryKind): [string, Entry][] {
  const prefix = keyOf(kind, '');
  return [...record]
    .filter(([key]) => key.startsWith(prefix))
    .map(([key, entry]) => [key.slice(prefix.length), entry]);
}

/** An entry of the first release has no portable digest. */
export function isCurrent({ digest, portableDigest }: Entry, workload: Workload): boolean {
  return portableDigest ? portableDigest === workload.portableDigest : digest === workload.digest;
}

/** The pools that the config speaks for. It always lists the default pool, if only with no settings. */
export function describedPools(config: Config | undefined): [string, PoolConfig][] {
  return Object.entries(config?.pools ?? {}).filter(([, pool]) => Object.keys(pool).length > 0);
}

export function allowedPodsByPool(
  record: InstallRecord,
  config?: Config,
): Map<string, PoolConfig['allowedPods']> {
  const pools = [...entriesOf(record, 'allowed-pods'), ...describedPools(config)];
  return new Map(pools.map(([name, { allowedPods }]) => [name, allowedPods]));
}

/** Autopilot refuses writes to kube-system. */
function placeOf(autopilot: boolean | undefined): { name: string; namespace: string } {
  return { name: 'gketest', namespace: autopilot ? 'gketest-system' : 'kube-system' };
}

export async function readRecord({ kube, signal, autopilot }: Context): Promise<InstallRecord> {
  const { name, namespace } = placeOf(autopilot);
  const path = `/api/v1/namespaces/${namespace}/configmaps/${name}`;
  try {
    const { data = {} } = await kube.get<{ data?: Record<string, string> }>(path, { signal });
    return new Map(Object.entries(data).map(([key, text]) => [key, parseEntry(text)]));
  } catch (error) {
    if (error instanceof KubeError && error.kind === 'not-found') return new Map();
    throw error;
  }
}

/** An entry that cannot be read vouches for nothing, so its add-on is installed again. */
function parseEntry(text: string): Entry {
  try {
    const { format, ...entry } = JSON.parse(text) as Entry & { format: unknown };
    return format === FORMAT ? entry : {};
  } catch {
    return {};
  }
}

/** Without an entry, removes the key. Each key has a field manager of its own, so writers never undo each other. */
export function entryWrite(
  key: string,
  entry?: Entry,
  autopilot?: boolean,
): { args: string[]; input: string } {
  const data = entry ? { [key]: JSON.stringify({ format: FORMAT, ...entry }) } : {};
  const metadata = placeOf(autopilot);
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: metadata.namespace } };
  return {
    args: [...APPLY, `--field-manager=gketest-${key}`, '--filename=-'],
    input: asList([
      ...(autopilot ? [namespace] : []),
      { apiVersion: 'v1', kind: 'ConfigMap', metadata, data },
    ]),
  };
}
