import { stripVTControlCharacters } from 'node:util';

// Control characters other than tab and newline, and the marks that reorder text.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Names, labels and other programs' messages must not steer the terminal or a CI runner. */
export function printable(text: string): string {
  return stripVTControlCharacters(text.replaceAll('\r\n', '\n'))
    .replace(UNPRINTABLE, '?')
    .replace(/^([^\S\n]*):(?=:[a-zA-Z][\w-]*(?: .*)?::)/gm, '$1: ')
    .replace(/##(?=(?:vso)?\[)/g, '## ');
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ');
}

/** JSON with the same care. What JSON.stringify leaves bare is escaped, so that no value changes. */
export function printableJson(value: unknown, indent?: number): string {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent)
    .replace(UNPRINTABLE, escaped)
    .replace(/#(?=#(?:vso)?\[)/g, escaped);
}
