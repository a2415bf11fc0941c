import { dirname, resolve } from 'node:path';
import { type Fault, Unreadable } from '../faults.js';
import { LIMITS } from '../limits.js';
import { type MapTree, mapTree, type Origin } from '../tree.js';
import { readUpTo, whyUnreadable } from './bytes.js';
import { type Decoded, decode } from './decode.js';
import { slipInKey } from './syntax.js';
import { readYaml } from './yaml.js';

export interface ConfigText extends Decoded {
  origin: Origin;
}

/** Standard input can be read only once, and a command may ask for both its target and its config. */
let standardInput: Promise<Buffer> | undefined;

/** The text of a config file, or of standard input for `-`. */
export async function readConfigText(file: string, cwd: string): Promise<ConfigText> {
  const path = resolve(cwd, file);
  const piped = file === '-' || /^\/dev\/(stdin$|fd\/)/.test(path);
  const origin = { source: file === '-' ? 'standard input' : file, folder: piped ? cwd : dirname(path) };
  if (file === '-') {
    if (process.stdin.isTTY) throw new Unreadable(origin, 'It is a terminal. Pipe a config into -f -.');
    standardInput ??= readUpTo(process.stdin, LIMITS.fileBytes);
  }
  const reading = (file === '-' && standardInput) || readUpTo(path, LIMITS.fileBytes);
  const bytes = await reading.catch((thrown: unknown) => {
    throw new Unreadable(origin, `${path} ${whyUnreadable(thrown)}. Check the path.`);
  });
  if (piped && bytes.length === 0) {
    throw new Unreadable(origin, 'Nothing was piped in. Check the command that should print the config.');
  }
  if (bytes.length > LIMITS.fileBytes) {
    const cause = `It is over ${LIMITS.fileBytes / 1024 / 1024} MB, the limit for a config file.`;
    throw new Unreadable(origin, `${cause} Move bulk data into a manifest or a bootstrap folder.`);
  }
  return { ...decode(bytes), origin: { ...origin, line: 1 } };
}

export function fileLayer(content: ConfigText, faults: Fault[]): MapTree {
  const tree = readYaml(content, content.origin, faults) ?? mapTree(content.origin);
  if (tree.kind !== 'map') {
    const found = tree.kind === 'list' ? 'a list' : 'bare text';
    const slip = tree.kind === 'scalar' ? slipInKey(String(tree.value)) : undefined;
    const fix = slip ?? 'Write key: value on each line, with a space after the colon.';
    throw new Unreadable(tree.origin, `A config is a map of keys, but this is ${found}. ${fix}`);
  }
  // $schema is for editors, and x- keys are a place to define anchors.
  return mapTree(
    tree.origin,
    [...tree.entries].filter(([key]) => key !== '$schema' && !key.startsWith('x-')),
  );
}
