import fc from 'fast-check';
import { expect, test } from 'vitest';
import { oneLine, printable, printableJson } from '../../../src/cli/output/printable.js';

const pieces = [
  '\u001b',
  '[2J',
  ']0;',
  '\u0007',
  '\r',
  '\n',
  '\u009b',
  '\u007f',
  '\u202e',
  '##[',
  '::',
  'é',
  ' ',
  '\\',
];
const oddText = fc.string({ unit: fc.constantFrom(...pieces) });
const CONTROL = /[^\P{Cc}\t\n]|\u202e/u;

test('colours are dropped, and ordinary text is kept as it is', () => {
  expect(printable('\u001b[1;31mERROR:\u001b[0m quota\r\nnext')).toBe('ERROR: quota\nnext');
  const ordinary = "zürich 東京\t'a b'\n::1 is loopback, 2001:db8::1 is not";
  expect(printable(ordinary)).toBe(ordinary);
  expect(oneLine('two\n  lines')).toBe('two lines');
});

test('no control character reaches the terminal', () => {
  fc.assert(
    fc.property(oddText, (text) => !CONTROL.test(printable(text))),
    { seed: 2 },
  );
});

test('text that looks like a command to a CI runner stays text', () => {
  expect(printable('said:\n  ::error file=a::b\n##[group]c')).toBe(
    'said:\n  : :error file=a::b\n## [group]c',
  );
});

test('JSON is as safe, and reads back unchanged', () => {
  const property = fc.property(oddText, (text) => {
    const json = printableJson({ text });
    expect(json).not.toMatch(CONTROL);
    expect(json).not.toContain('##[');
    expect(JSON.parse(json)).toEqual({ text });
  });
  fc.assert(property, { seed: 2 });
});
