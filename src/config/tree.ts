// A config before it is checked. Every value remembers where it came from, through any merge.

export type Path = readonly (string | number)[];

export interface Origin {
  /** A file as the user named it, a variable or an option. */
  source: string;
  line?: number;
  /** What relative paths start from. */
  folder: string;
}

export interface ScalarTree {
  kind: 'scalar';
  origin: Origin;
  value: string | number | boolean | null;
  /** How it was typed. Absent for what a program gave, whose type is not in doubt. */
  written?: 'plain' | 'quoted';
  /** Why its variables could not be filled in. */
  unfilled?: string[];
}

export interface ListTree {
  kind: 'list';
  origin: Origin;
  items: Tree[];
}

export interface MapTree {
  kind: 'map';
  origin: Origin;
  entries: Map<string, Tree>;
}

export type Tree = ScalarTree | ListTree | MapTree;

export function mapTree(origin: Origin, entries: Iterable<[string, Tree]> = []): MapTree {
  return { kind: 'map', origin, entries: new Map(entries) };
}

/** Where the value at `path` was given, or else the nearest thing that holds it. */
export function originAt(tree: Tree, [step, ...rest]: Path): Origin {
  let child: Tree | undefined;
  if (tree.kind === 'map' && typeof step === 'string') child = tree.entries.get(step);
  if (tree.kind === 'list' && typeof step === 'number') child = tree.items[step];
  return child ? originAt(child, rest) : tree.origin;
}

export function isNull(tree: Tree): boolean {
  if (tree.kind !== 'scalar') return false;
  return tree.value === null || (tree.written === 'plain' && /^(~|null|Null|NULL|)$/.test(`${tree.value}`));
}

/** A key with nothing after it, or with the `""` that an unset variable leaves in a template. */
export function isBlank(tree: Tree): boolean {
  return isNull(tree) || (tree.kind === 'scalar' && tree.written === 'quoted' && tree.value === '');
}
