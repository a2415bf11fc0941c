import type { Emit } from '../../events.js';
import { configError, type Fault, Unreadable } from '../faults.js';
import { type MapTree, mapTree } from '../tree.js';
import { type ConfigText, fileLayer, readConfigText } from './file.js';

/** A few top-level keys of a file. Only their own faults are added to `faults`. */
export async function readSomeKeys(
  file: string,
  keys: string[],
  { cwd, emit, faults }: { cwd: string; emit?: Emit; faults: Fault[] },
): Promise<MapTree> {
  const content = await readConfigText(file, cwd);
  const found: Fault[] = [];
  let layer: MapTree;
  try {
    layer = fileLayer(content, found);
  } catch (thrown) {
    if (!(thrown instanceof Unreadable)) throw thrown;
    layer = fileLayer(onlyLinesOf(keys, content), found);
    // Going on without a project or location that the file does give could hit another cluster.
    const missed = (key: string): boolean =>
      !layer.entries.has(key) && new RegExp(`^[^#\\n]*?\\b${key}["']? *[:=]`, 'm').test(content.text);
    if (missed('project') || missed('location')) throw thrown;
    const message = `${configError([thrown.fault]).message} Only the keys that name the cluster were read.`;
    emit?.({ type: 'warning', message });
  }
  faults.push(...found.filter(({ path }) => keys.includes(String(path[0]))));
  return mapTree(
    layer.origin,
    [...layer.entries].filter(([key]) => keys.includes(key)),
  );
}

/** Blanks every line that belongs to another top-level key. Line numbers stay as they were. */
function onlyLinesOf(keys: string[], content: ConfigText): ConfigText {
  let wanted = false;
  const lines = content.text.split('\n').map((line) => {
    if (/^([^\s#-]|---)/.test(line))
      wanted = keys.some((key) => line.startsWith(`${key}: `) || line === `${key}:`);
    return wanted ? line : '';
  });
  return { ...content, text: lines.join('\n') };
}
