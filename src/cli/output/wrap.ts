import { stripVTControlCharacters } from 'node:util';

// A command that ends a line counts as one word, so that it can still be pasted. So do quoted code and
// a few words in brackets.
const WORD =
  /\s*(?:(?<=^\s*|[:$] +)(?:gketest|gcloud|kubectl|helm) .*[^.?]$|`[^`]*`\S*|\([^()]{1,14}\)\S*|\S+)/g;

/** The columns that a reader of this stream has. A pipe or a file has no limit, unless COLUMNS sets one. */
export function columnsOf({ isTTY, columns }: Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>): number {
  return (isTTY && columns) || Math.max(0, Number(process.env.COLUMNS)) || Number.POSITIVE_INFINITY;
}

/** Breaks lines between words. A word that is too long, such as a path, stays whole on a line of its own. */
export function wrap(text: string, columns: number, indent = 0): string {
  const fits = (line: string): boolean => stripVTControlCharacters(line).length <= columns;
  const broken = (line: string): string[] => {
    const [first = '', ...words] = line.match(WORD) ?? [];
    const margin = ' '.repeat(indent + Math.max(0, line.search(/\S/)));
    const lines = [first];
    for (const word of words) {
      // At the start of a line, a CI runner would take `::` for a command of its own. A prompt keeps its command.
      const stays = /^\s*::/.test(word) || lines.at(-1)?.trim() === '$';
      if (stays || fits(lines.at(-1) + word)) lines[lines.length - 1] += word;
      else lines.push(margin + word.trimStart());
    }
    return lines;
  };
  return text
    .split('\n')
    .flatMap((line) => (fits(line) ? line : broken(line)))
    .join('\n');
}

/** Sentences for stdout, fitted to it. */
export function prose(text: string, indent = 0): string {
  return wrap(text, columnsOf(process.stdout), indent);
}
