import { Unreadable } from '../faults.js';
import { LIMITS } from '../limits.js';
import type { Origin, Tree } from '../tree.js';

export const TOO_DEEP = `Values are nested more than ${LIMITS.depth} deep. Flatten them.`;
export const TOO_LARGE =
  `With aliases expanded, this is over the limit of ${LIMITS.values} values or lines, ` +
  `or ${LIMITS.characters / 1024 / 1024} MB. Move bulk data into a manifest or a bootstrap folder.`;

/** Counts the values of one source, and gives up at the first one past a limit. */
export class SizeBudget {
  #values = 0;
  #characters = 0;

  spend(origin: Origin, depth: number, characters = 0): void {
    this.#values += 1;
    this.#characters += characters;
    if (depth > LIMITS.depth) throw new Unreadable(origin, TOO_DEEP);
    if (this.#values > LIMITS.values || this.#characters > LIMITS.characters) {
      throw new Unreadable(origin, TOO_LARGE);
    }
  }

  /** An alias costs as much as the copy that it stands for. */
  spendOnCopy(origin: Origin, depth: number, tree: Tree): void {
    this.spend(origin, depth, tree.kind === 'scalar' ? String(tree.value).length : 0);
    if (tree.kind === 'list') for (const item of tree.items) this.spendOnCopy(origin, depth + 1, item);
    if (tree.kind !== 'map') return;
    for (const [key, value] of tree.entries) {
      this.spend(origin, depth, key.length);
      this.spendOnCopy(origin, depth + 1, value);
    }
  }
}

/** Other programs drop this key or let it change every object, so it is refused wherever it stands. */
export function checkKeyIsSafe(key: string, origin: Origin): void {
  if (key === '__proto__') throw new Unreadable(origin, '__proto__ cannot be a key. Rename it.');
}
