import { type Fault, Unreadable } from '../faults.js';
import { LIMITS } from '../limits.js';
import { type MapTree, mapTree, type Origin, type Tree } from '../tree.js';
import { checkKeyIsSafe, TOO_DEEP } from './size.js';
import { readYaml } from './yaml.js';

/** `KEY.PATH=VALUE` from `--set`, or from `--set-string`, whose value is never YAML. */
export type Assignment = string | { literal: string };

/** The value of a `--set` is text too, unless it opens with a bracket or a quote. */
export function setLayer(given: Assignment, cwd: string, faults: Fault[]): MapTree {
  const literal = typeof given !== 'string';
  const setting = literal ? given.literal : given;
  const origin: Origin = { source: literal ? '--set-string' : '--set', folder: cwd };
  const [, key = '', text = ''] = /^([^=]*)=(.*)$/s.exec(setting) ?? [];
  const path = splitKey(key.trim());
  if (path.includes('')) {
    const shown = JSON.stringify(key || setting);
    throw new Unreadable(origin, `${shown} is not KEY.PATH=VALUE. Write it like pools.db.nodes=3.`);
  }
  if (/\[\d*\]/.test(key)) {
    throw new Unreadable(origin, "A list is set as a whole. Write it like 'nodeLocations=[a, b]'.", path);
  }
  if (path.length > LIMITS.depth) throw new Unreadable(origin, TOO_DEEP);
  for (const step of path) checkKeyIsSafe(step, origin);

  let value: Tree = { kind: 'scalar', origin, value: text, written: literal ? 'quoted' : 'plain' };
  if (!literal && /^[[{"']/.test(text)) {
    try {
      value = readYaml({ text, lossy: false }, { ...origin, source: `--set ${key}` }, faults) ?? value;
    } catch (thrown) {
      if (thrown instanceof Unreadable) thrown.fault.message += ' For text as it is, use --set-string.';
      throw thrown;
    }
  }
  return path.reduceRight<Tree>((inner, step) => mapTree(origin, [[step, inner]]), value) as MapTree;
}

/** `\.` is a dot within a key. The names of node labels and sysctls need no such care. */
function splitKey(key: string): string[] {
  const path = key.split(/(?<!\\)\./).map((step) => step.replaceAll('\\.', '.'));
  const holder = /^pools\.[^.]+\.(labels|systemConfig\.linuxConfig\.sysctl)(?=\.)/.exec(key)?.[0];
  if (!holder) return path;
  const depth = holder.split('.').length;
  return [...path.slice(0, depth), path.slice(depth).join('.')];
}
