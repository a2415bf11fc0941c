import { Unreadable } from '../faults.js';
import { isMap } from '../merge.js';
import { type MapTree, mapTree, type Origin, type Path, type Tree } from '../tree.js';
import { checkKeyIsSafe, SizeBudget } from './size.js';

/** A config that a program gave. One that holds itself ends at the limit on nesting. */
export function objectLayer(input: unknown, origin: Origin): MapTree {
  const budget = new SizeBudget();
  const convert = (value: unknown, path: Path): Tree => {
    budget.spend(origin, path.length, typeof value === 'string' ? value.length : 0);
    if (Array.isArray(value)) {
      const items = Array.from(value, (item, index) => convert(item ?? null, [...path, index]));
      return { kind: 'list', origin, items };
    }
    if (isMap(value)) {
      const given = Object.entries(value).filter(([, item]) => item !== undefined);
      for (const [key] of given) checkKeyIsSafe(key, origin);
      return mapTree(
        origin,
        given.map(([key, item]) => [key, convert(item, [...path, key])]),
      );
    }
    if (value === null || typeof value === 'string' || typeof value === 'boolean') {
      return { kind: 'scalar', origin, value };
    }
    if (typeof value === 'number' && Number.isFinite(value)) return { kind: 'scalar', origin, value };
    throw new Unreadable(origin, 'This has no form in JSON. Give text, a number, a list or a map.', path);
  };

  const tree = convert(input, []);
  if (tree.kind === 'map') return tree;
  throw new Unreadable(origin, 'A config is an object of keys, such as { name: "e2e" }.');
}
