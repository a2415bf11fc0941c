// `${VAR}` and `${VAR:-default}` in the few keys of a file that differ from job to job.
import type { Emit } from '../events.js';
import { type Fault, formatPath } from './faults.js';
import { type MapTree, mapTree, type Path, type ScalarTree, type Tree } from './tree.js';

const EXPANDED_KEYS = ['name', 'project', 'location', 'version', 'labels'];
/** A default may hold a variable in turn. Any other `${` matches with no name. */
const VARIABLE = /\$\{(?:([A-Za-z_]\w*)(?::-((?:[^{}]|\{[^{}]*\})*))?\})?/g;
const WITHOUT_BRACES = /\$([A-Za-z_]\w*)/;

/** A value that cannot be filled in is only marked, since a later layer may replace it. */
export function expandVariables(file: MapTree, env: NodeJS.ProcessEnv, emit?: Emit): MapTree {
  const visit = (tree: Tree, path: Path): Tree => {
    const [key] = path[0] === 'clusters' ? path.slice(2) : path;
    if (key !== undefined && !EXPANDED_KEYS.includes(String(key))) return tree;
    if (tree.kind === 'list') return { ...tree, items: tree.items.map((item) => visit(item, path)) };
    if (tree.kind === 'map') {
      return mapTree(
        tree.origin,
        [...tree.entries].map(([name, value]) => [name, visit(value, [...path, name])]),
      );
    }
    const [typed, name] = WITHOUT_BRACES.exec(String(tree.value)) ?? [];
    if (typed) {
      const message = `${formatPath(path)} keeps ${typed} as typed. For the variable, write \${${name}}.`;
      emit?.({ type: 'warning', message });
    }
    return String(tree.value).includes('${') ? filledIn(tree, env) : tree;
  };
  return visit(file, []) as MapTree;
}

function filledIn(scalar: ScalarTree, env: NodeJS.ProcessEnv): ScalarTree {
  const unfilled: string[] = [];
  const fill = (text: string): string =>
    text.replace(VARIABLE, (typed, name?: string, fallback?: string) => {
      const value = name && Object.hasOwn(env, name) ? env[name] : undefined;
      if (value?.trim()) return value;
      if (fallback !== undefined) return fill(fallback);
      unfilled.push(
        name
          ? `the variable ${name} is ${value === undefined ? 'not set' : 'empty'}. Set it, or write \${${name}:-default}.`
          : `${JSON.stringify(text)} cannot be filled in. Write \${VAR} or \${VAR:-default}.`,
      );
      return typed;
    });
  // As if quoted, so that a variable that holds `null` is still text.
  return { ...scalar, value: fill(String(scalar.value)), written: 'quoted', unfilled };
}

/** The values of a merged config that still lack a variable. */
export function variableFaults(tree: Tree, path: Path = []): Fault[] {
  if (tree.kind === 'scalar') {
    return (tree.unfilled ?? []).map((message) => ({ origin: tree.origin, path, message }));
  }
  const children = tree.kind === 'map' ? [...tree.entries] : [...tree.items.entries()];
  return children.flatMap(([step, child]) => variableFaults(child, [...path, step]));
}
