// What gketest has installed is noted in the cluster itself, so that no command needs local state.
import type { PoolConfig } from '../config/types.js';
import { KubeError } from '../kube/kube-error.js';
import type { Context } from './context.js';
import type { KubeObject } from './objects.js';
import { APPLY } from './sources/apply.js';

const FORMAT = 1;
const CONFIG_MAP = { name: 'gketest', namespace: 'kube-system' };

export interface Entry {
  /** Absent from the start of a change until it has succeeded. */
  digest?: string;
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

export async function readRecord({ kube, signal }: Context): Promise<InstallRecord> {
  const path = `/api/v1/namespaces/${CONFIG_MAP.namespace}/configmaps/${CONFIG_MAP.name}`;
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
export async function writeEntry({ kube, signal }: Context, key: string, entry?: Entry): Promise<void> {
  const data = entry ? { [key]: JSON.stringify({ format: FORMAT, ...entry }) } : {};
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: CONFIG_MAP, data });
  await kube.kubectl(writeEntryArgs(key), { signal, input, retry: true });
}
