// What gketest has installed is noted in the cluster itself, so that no command needs local state.
import type { PoolConfig } from '../config/types.js';
import { KubeError } from '../kube/kube-error.js';
import type { Context } from './context.js';
import { asList, type KubeObject } from './objects.js';
import { APPLY } from './sources/apply.js';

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

/** Autopilot refuses writes to kube-system. */
function placeOf({ autopilot }: Context): { name: string; namespace: string } {
  return { name: 'gketest', namespace: autopilot ? 'gketest-system' : 'kube-system' };
}

export async function readRecord(ctx: Context): Promise<InstallRecord> {
  const { kube, signal } = ctx;
  const { name, namespace } = placeOf(ctx);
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

/** Each key has a field manager of its own, so writers never undo each other. */
export function writeEntryArgs(key: string): string[] {
  return [...APPLY, `--field-manager=gketest-${key}`, '--filename=-'];
}

/** Without an entry, removes the key. */
export async function writeEntry(ctx: Context, key: string, entry?: Entry): Promise<void> {
  const data = entry ? { [key]: JSON.stringify({ format: FORMAT, ...entry }) } : {};
  const metadata = placeOf(ctx);
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: metadata.namespace } };
  const input = asList([
    ...(ctx.autopilot ? [namespace] : []),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data },
  ]);
  await ctx.kube.kubectl(writeEntryArgs(key), { signal: ctx.signal, input, retry: true });
}
