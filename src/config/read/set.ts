import { type Fault, Unreadable } from '../faults.js';
import { LIMITS } from '../limits.js';
import { type MapTree, mapTree, type Origin, type Tree } from '../tree.js';
import { checkKeyIsSafe, TOO_DEEP } from './size.js';
import { readYaml } from './yaml.js';

/** One `--set KEY.PATH=VALUE`. The value is text, unless it opens with a bracket or a quote. */
export function setLayer(setting: string, cwd: string, faults: Fault[]): MapTree {
  const origin: Origin = { source: '--set', folder: cwd };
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

  let value: Tree = { kind: 'scalar', origin, value: text, written: 'plain' };
  if (/^[[{"']/.test(text)) {
    const within = { ...origin, source: `--set ${key}` };
    value = readYaml({ text, lossy: false }, within, faults) ?? value;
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
