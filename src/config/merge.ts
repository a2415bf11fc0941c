import type { Settings } from './types.js';

export function isMap(value: unknown): value is Settings {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** A new map in which maps have merged by key, and `over`'s lists and scalars have replaced `base`'s. */
export function mergeSettings(base: Settings | undefined, over: Settings | undefined): Settings {
  // A Map, since assigning to a key named __proto__ would change an object's prototype.
  const merged = new Map(Object.entries(base ?? {}));
  for (const [key, value] of Object.entries(over ?? {})) {
    if (value === undefined) continue;
    const under = merged.get(key);
    merged.set(key, isMap(under) && isMap(value) ? mergeSettings(under, value) : value);
  }
  return Object.fromEntries(merged);
}

export function valueAt(root: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce((map, key) => (isMap(map) ? map[key] : undefined), root);
}
