import { EVENT_ID, type Event, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { type Fault, Unreadable } from '../faults.js';
import { isNull, type MapTree, mapTree, type Origin, type Path, type Tree } from '../tree.js';
import type { Decoded } from './decode.js';
import { checkKeyIsSafe, SizeBudget } from './size.js';
import { parseSyntax, slipInKey } from './syntax.js';

const KNOWN_TAG = /^!(!(str|int|float|bool|null|map|seq|timestamp|merge))?$/;

/**
 * Reads YAML or JSON into a tree whose scalars are still the text that was typed. Undefined when there
 * is no content. Repeated keys are added to `faults`; anything worse throws `Unreadable`.
 */
export function readYaml(content: Decoded, origin: Origin, faults: Fault[]): Tree | undefined {
  return new YamlReader(content, origin, faults).read();
}

class YamlReader {
  readonly #content: Decoded;
  readonly #origin: Origin;
  readonly #faults: Fault[];
  readonly #events: Event[];
  readonly #anchors = new Map<string, Tree>();
  readonly #budget = new SizeBudget();
  #next = 0;
  #position = 0;
  #line = 1;

  constructor(content: Decoded, origin: Origin, faults: Fault[]) {
    this.#content = content;
    this.#origin = origin;
    this.#faults = faults;
    this.#events = parseSyntax(content.text, (line) => this.#atLine(line));
  }

  read(): Tree | undefined {
    let found: Tree | undefined;
    while (this.#events[this.#next++]?.type === EVENT_ID.DOCUMENT) {
      while (!this.#closed()) {
        const document = this.#value([]);
        if (isNull(document)) continue;
        if (found) {
          const fix = 'Remove the --- above, or put it in a file of its own and give both with -f.';
          throw new Unreadable(document.origin, `A second YAML document starts here. ${fix}`);
        }
        found = document;
      }
    }
    return found;
  }

  #value(path: Path): Tree {
    const event = this.#events[this.#next++] as Extract<Event, { anchorStart: number }>;
    const anchor = this.#slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor, this.#at(event.anchorStart), path);

    const origin = this.#at(event.type === EVENT_ID.SCALAR ? event.valueStart : event.start);
    const tag = this.#slice(event.tagStart, event.tagEnd);
    if (tag && !KNOWN_TAG.test(tag)) {
      const fix = 'gketest has none of its own. If this is text, put it in quotes.';
      throw new Unreadable(origin, `${JSON.stringify(tag)} reads as a YAML tag, and ${fix}`, path);
    }
    this.#budget.spend(origin, path.length);
    let tree: Tree;
    if (event.type === EVENT_ID.SCALAR) tree = this.#scalar(event, tag, origin, path);
    else if (event.type === EVENT_ID.MAPPING) tree = this.#map(origin, path);
    else {
      tree = { kind: 'list', origin, items: [] };
      while (!this.#closed()) tree.items.push(this.#value([...path, tree.items.length]));
    }
    if (anchor) this.#anchors.set(anchor, tree);
    return tree;
  }

  #scalar(event: ScalarEvent, tag: string, origin: Origin, path: Path): Tree {
    const value = getScalarValue(this.#content.text, event);
    if (this.#content.lossy && value.includes('\uFFFD')) {
      throw new Unreadable(origin, 'The text here is not UTF-8. Save the file as UTF-8.', path);
    }
    const plain = tag ? !['!', '!!str'].includes(tag) : event.style === SCALAR_STYLE.PLAIN;
    return { kind: 'scalar', origin, value, written: plain ? 'plain' : 'quoted' };
  }

  #alias(name: string, origin: Origin, path: Path): Tree {
    const target = this.#anchors.get(name);
    if (!target) {
      const fix = `Define &${name} in full above it, or put the value in quotes if it is text.`;
      throw new Unreadable(origin, `*${name} is an alias with no anchor. ${fix}`, path);
    }
    this.#budget.spendOnCopy(origin, path.length, target);
    return { ...target, origin };
  }

  #map(origin: Origin, path: Path): MapTree {
    const map = mapTree(origin);
    const inherited: Tree[] = [];
    while (!this.#closed()) {
      const keyTree = this.#value(path);
      const key = keyOf(keyTree, path);
      // A fault in a value is reported at the line of its key.
      const value = { ...this.#value([...path, key]), origin: keyTree.origin };
      const first = map.entries.get(key)?.origin.line;
      if (map.entries.has(key)) {
        const message = `is given twice${first ? `, first on line ${first}` : ''}. Keep one, or join the two.`;
        this.#faults.push({ origin: keyTree.origin, path: [...path, key], message });
      } else if (key === '<<' && keyTree.kind === 'scalar' && keyTree.written === 'plain') {
        inherited.push(...(value.kind === 'list' ? value.items : [value]));
      } else map.entries.set(key, value);
    }
    for (const source of inherited) {
      if (source.kind !== 'map') {
        throw new Unreadable(source.origin, '<< merges maps only. Write <<: *anchor.', path);
      }
      for (const [key, value] of source.entries) if (!map.entries.has(key)) map.entries.set(key, value);
    }
    return map;
  }

  /** Steps past the end of a list, map or document, if that is what comes next. */
  #closed(): boolean {
    const closed = this.#events[this.#next]?.type === EVENT_ID.POP;
    if (closed) this.#next++;
    return closed;
  }

  #slice(start: number, end: number): string {
    return start < 0 ? '' : this.#content.text.slice(start, end);
  }

  /** Events come in the order of the text, so lines are counted once. An empty value has no position. */
  #at(position: number): Origin {
    for (; this.#position < position; this.#position++) {
      if (this.#content.text[this.#position] === '\n') this.#line++;
    }
    return this.#atLine(this.#line);
  }

  /** Only a source that starts at a line, as a file does and an option does not, has line numbers. */
  #atLine(line: number | undefined): Origin {
    return this.#origin.line === undefined ? this.#origin : { ...this.#origin, line };
  }
}

function keyOf(tree: Tree, path: Path): string {
  if (tree.kind !== 'scalar') {
    const fix = 'If this is a {{ placeholder }}, fill it in first; if it is text, put it in quotes.';
    throw new Unreadable(tree.origin, `A list or map stands where a key should. ${fix}`, path);
  }
  const key = String(tree.value);
  checkKeyIsSafe(key, tree.origin);
  const slip = tree.written === 'plain' ? slipInKey(key) : undefined;
  if (slip) throw new Unreadable(tree.origin, slip);
  return key;
}
