import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { Unreadable } from '../faults.js';
import { LIMITS } from '../limits.js';
import type { Origin } from '../tree.js';
import { TOO_DEEP, TOO_LARGE } from './size.js';

const ODD_INDENT = /^[ \t]*[\u00a0\u2000-\u200b\u202f\u3000]/;
const ODD_GAP = /^\s*[\w-]+(:[\u00a0\u202f\u3000]|[\u00a0\u202f\u3000]+(:|$))/;

/** Slips that YAML reports obscurely, by the look of their line. The first match wins. */
const SLIPS: [RegExp, string][] = [
  [/^(<{7}|={7}|>{7})( |$)/, 'A merge conflict is still in the file. Resolve it.'],
  [/^```/, 'A Markdown fence was pasted with the config. Remove the ``` lines.'],
  [ODD_GAP, 'A no-break or other special space stands at the colon. Use a plain space.'],
  [ODD_INDENT, 'The line is indented with a no-break or other special space. Use plain spaces.'],
  [
    /[[{,] *([\w.-]+: +)?[\w.-]*\$\{/,
    'A variable stands inside brackets, where YAML reserves { and }. Put the value in quotes.',
  ],
  [/^\s*\/[/*]/, 'Neither YAML nor JSON has // or /* comments. Start a comment with #.'],
  [/^\s*[\w-]+:[^\s/]/, 'There is no space after the colon. Write key: value.'],
  [/^\s*[\w-]+ *= *\S/, 'A key is followed by "=". Write key: value.'],
  [/^\s*[\w-]+: +[@`%]/, 'A value starts with a character that YAML reserves. Put it in quotes.'],
  [/^\s*[\w-]+: +[^\s"'[{#|>&][^#]*:( |$)/, 'A value holds a colon and a space. Put it in quotes.'],
  [/^\s*[\w-]+: +("[^"]*|'[^']*)$/, 'A quote is opened and not closed. Close it.'],
  [/^\s*[\w-]+: +(\[[^\]]+|\{[^}]+)$/, 'A bracket is opened and not closed. Close it.'],
];

/** YAML's events for `text`, or the line, cause and likely fix of a syntax error. */
export function parseSyntax(text: string, at: (line?: number) => Origin): Event[] {
  // The parser holds all of its events at once, so a flood of tiny values must be stopped before it.
  const separators = text.length - text.replace(/[\n,[{]|(?<=[-?]) (?=[-?] )/g, '').length;
  if (separators > LIMITS.values) throw new Unreadable(at(), TOO_LARGE);
  try {
    return parseEvents(text, { maxDepth: LIMITS.depth + 2 });
  } catch (thrown) {
    if (!(thrown instanceof YAMLException)) throw thrown;
    const [line, message] = explain(thrown.reason, text.split('\n'), thrown.mark?.line ?? 0);
    throw new Unreadable(at(line + 1), message);
  }
}

/** Says what is wrong with a key, or a line of bare text, that YAML accepts but nobody means. */
export function slipInKey(key: string): string | undefined {
  return [ODD_INDENT, ODD_GAP, /^\/[/*]/].some((pattern) => pattern.test(key)) ? slipIn(key) : undefined;
}

/** A slip on the only line of a map makes YAML read that line as text. Says which slip, if `text` has one. */
export function slipInsteadOfMap(text: unknown): string | undefined {
  return typeof text === 'string' && /^\s*[a-z]/i.test(text) ? slipIn(text) : undefined;
}

function explain(reason: string, lines: string[], line: number): [number, string] {
  if (reason.includes('maxDepth')) return [line, TOO_DEEP];
  if (/^ *\t/.test(lines[line] ?? '') && !/^\s*[[{]/.test(lines[0] ?? '')) {
    return [line, 'The line is indented with a tab, which YAML forbids. Use spaces.'];
  }
  if (/escape|hexadecimal/.test(reason)) {
    return [line, 'A backslash inside double quotes starts an escape. Double it, or use single quotes.'];
  }
  if (/null byte|non-printable/.test(reason)) {
    return [line, 'The line holds a control character. Remove it, and check that this is a text file.'];
  }
  // The parser often stumbles only on the line after the slip, or further down after a `//` line.
  const before = lines.findLastIndex((text, index) => index < line && /^\s*[^\s#]/.test(text));
  const comment = lines.findIndex((text, index) => index < line && /^\/[/*]/.test(text));
  for (const suspect of [line, before, comment]) {
    const slip = slipIn(lines[suspect] ?? '');
    if (slip) return [suspect, slip];
  }
  const fix = 'Check the indentation, quotes, commas and brackets here and just above.';
  return [line, `This is not valid YAML or JSON: ${reason}. ${fix}`];
}

function slipIn(line: string): string | undefined {
  return SLIPS.find(([pattern]) => pattern.test(line.slice(0, 1000)))?.[1];
}
