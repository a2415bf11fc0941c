export type Mapping = Record<string, unknown>;

export const LISTS = ['clusters', 'contexts', 'users'] as const;

/** Only what gketest touches is typed. The rest is carried along as it was read. */
export type Kubeconfig = Mapping & { [list in (typeof LISTS)[number]]?: (Mapping | null)[] | null };

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The mapping under `key`, or an empty one. */
export function mappingAt(parent: Mapping | null | undefined, key: string): Mapping {
  const value = parent?.[key];
  return isMapping(value) ? value : {};
}
