import type { Context } from '../kube/context.js';
import { KubeError } from '../kube/kube-error.js';

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: { kind: string; name: string; uid: string }[];
  managedFields?: { manager?: string }[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  spec?: Record<string, unknown>;
  status?: Record<string, unknown> & { conditions?: Condition[] };
  [field: string]: unknown;
}

type Reader = Pick<Context, 'kube' | 'signal'>;

/** Makes kubectl print an object a line. */
export const JSON_LINES = '--output=jsonpath={@}{"\\n"}';
/** Makes kubectl print manifests as it reads them, without asking a server. */
export const READ_LOCALLY = ['patch', '--local', '--type=json', '--patch=[]', JSON_LINES];

const PAGE_SIZE = 500;

export function parseObjects(jsonLines: string): KubeObject[] {
  return jsonLines
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .flatMap((line) => {
      const object = JSON.parse(line) as KubeObject;
      return object.kind === 'List' ? ((object.items ?? []) as KubeObject[]) : [object];
    });
}

export function asList(objects: KubeObject[]): string {
  return JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
}

/** Just enough of an object to find it again. */
export function referenceTo({ apiVersion, kind, metadata: { name, namespace } }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: { name, namespace } };
}

export function fullName({ metadata: { name, namespace } }: { metadata: Metadata }): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function conditionOf(
  object: { status?: { conditions?: Condition[] } },
  type: string,
): Condition | undefined {
  const conditions = object.status?.conditions;
  return Array.isArray(conditions) ? conditions.find((condition) => condition.type === type) : undefined;
}

/** The live state of each object, in order; undefined for one that is not there. */
export async function fetchObjects(
  { kube, signal }: Reader,
  wanted: KubeObject[],
): Promise<(KubeObject | undefined)[]> {
  if (wanted.length === 0) return [];
  const input = asList(wanted.map(referenceTo));
  const output = await kube
    .kubectl(['get', '--filename=-', '--ignore-not-found', JSON_LINES], { signal, input, retry: true })
    .catch((error: unknown) => {
      if (error instanceof KubeError && error.kind === 'unknown-kind') return error.result.stdout;
      throw error;
    });
  const found = parseObjects(output);
  // A reference may name a namespace for an object that turns out to have none.
  return wanted.map(({ apiVersion, kind, metadata: { name, namespace } }) =>
    found.find(
      (live) =>
        live.apiVersion === apiVersion &&
        live.kind === kind &&
        live.metadata.name === name &&
        (!live.metadata.namespace || live.metadata.namespace === (namespace ?? 'default')),
    ),
  );
}

export async function deleteObjects({ kube, signal }: Reader, objects: KubeObject[]): Promise<void> {
  if (objects.length === 0) return;
  const input = asList(objects.map(referenceTo));
  await kube.kubectl(['delete', '--filename=-', '--ignore-not-found'], { signal, input, retry: true });
}

/** Every item under an API path, read a page at a time. */
export async function listAll<T>(
  { kube, signal }: Reader,
  path: string,
  query: Record<string, string> = {},
): Promise<T[]> {
  const items: T[] = [];
  let next: string | undefined;
  do {
    const search = new URLSearchParams({ ...query, limit: `${PAGE_SIZE}`, ...(next && { continue: next }) });
    const page = await kube.get<{ items: T[] | null; metadata: { continue?: string } }>(`${path}?${search}`, {
      signal,
    });
    items.push(...(page.items ?? []));
    next = page.metadata.continue;
  } while (next);
  return items;
}
