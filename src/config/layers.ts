import { isChartName } from './names.js';
import { truthOf } from './spellings.js';
import { isBlank, isNull, type MapTree, mapTree, type Path, type ScalarTree, type Tree } from './tree.js';

/** Keys that describe one form of a setting. A later layer in another form starts afresh. */
const AUTOSCALING_FORMS = [
  ['min', 'max'],
  ['totalMin', 'totalMax'],
];
const ADDON_FORMS = [['manifest'], ['kubectl'], ['chart', 'repo', 'version', 'values', 'valuesFiles']];

/** Later wins: maps merge by key, lists and scalars replace, and a blank value changes nothing. */
export function mergeLayers(layers: MapTree[]): Tree {
  return layers.reduce<Tree>((base, over) => merge(base, over, []), mapTree({ source: '', folder: '' }));
}

function merge(base: Tree | undefined, over: Tree, path: Path): Tree {
  if (base && isBlank(over) && !inHelmValues(path) && !isTextEntry(path)) return base;
  if (over.kind !== 'map' || !base) return over;
  if (base.kind === 'scalar' && path.length === 3 && path[2] === 'localSsds' && !isBlank(base)) {
    return merge(mapTree(base.origin, [['count', base]]), over, path);
  }
  if (base.kind !== 'map') return over;

  const merged = mapTree(over.origin, base.entries);
  for (const key of supersededKeys(over, path)) merged.entries.delete(key);
  if (path[0] === 'addons' && path.length === 2) leaveRepository(merged, over.entries.get('chart'));
  for (const [key, value] of over.entries) {
    // A member of a group is a config of its own.
    const inner = path.length === 1 && path[0] === 'clusters' ? [] : [...path, key];
    merged.entries.set(key, merge(merged.entries.get(key), value, inner));
  }
  return merged;
}

function supersededKeys(over: MapTree, path: Path): string[] {
  let forms: string[][] = [];
  if (path[0] === 'pools' && path.length === 3 && path[2] === 'autoscaling') forms = AUTOSCALING_FORMS;
  if (path[0] === 'addons' && path.length === 2) forms = ADDON_FORMS;
  const given = [...over.entries].filter(([, value]) => !isBlank(value)).map(([key]) => key);
  // An add-on's `version` alone changes a chart; it does not turn a manifest into one.
  const chosen = forms.find(([leading = '']) => given.includes(leading));
  return chosen ? forms.filter((form) => form !== chosen).flat() : [];
}

/** A chart that is now given by its path or URL has no use for the repository of the old one. */
function leaveRepository({ entries }: MapTree, chart: Tree | undefined): void {
  if (chart?.kind !== 'scalar' || isBlank(chart) || isChartName(String(chart.value))) return;
  // A version from --set is meant for the new chart, whichever option comes first.
  const meant = entries.get('version')?.origin.source.startsWith('--set');
  if (entries.delete('repo') && !meant) entries.delete('version');
}

/** The tree as plain data. Scalars stay as typed, for the schema to read; blank ones are undefined. */
export function toPlain(tree: Tree, path: Path = []): unknown {
  if (tree.kind === 'map') {
    return Object.fromEntries([...tree.entries].map(([key, value]) => [key, toPlain(value, [...path, key])]));
  }
  if (tree.kind === 'list') {
    return tree.items.map((item, index) => toPlain(item, [...path, index]));
  }
  if (inHelmValues(path)) return helmValue(tree);
  if (isTextEntry(path)) return isNull(tree) ? '' : tree.value;
  if (path[0] === 'addons' && path[2] === 'kubectl' && path.length > 3) return tree.value;
  return isBlank(tree) ? undefined : tree.value;
}

/** Typed as helm would, except that text which a number would change, like 1.10 or 007, stays text. */
function helmValue(scalar: ScalarTree): unknown {
  if (isNull(scalar)) return null;
  if (scalar.written !== 'plain') return scalar.value;
  const text = String(scalar.value);
  const number = Number(text);
  return truthOf(text) ?? (Number.isFinite(number) && String(number) === text ? number : text);
}

function inHelmValues(path: Path): boolean {
  return path[0] === 'addons' && path[2] === 'values' && path.length > 3;
}

/** A label or a metadata entry, whose value may well be empty. */
function isTextEntry(path: Path): boolean {
  const inner = path[0] === 'pools' ? path.slice(2) : path;
  if (inner[0] === 'allowedPods') return typeof inner.at(-1) === 'string' && inner.length > 1;
  return inner.length === 2 && (inner[0] === 'labels' || inner[0] === 'metadata');
}
