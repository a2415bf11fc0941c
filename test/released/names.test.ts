import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { currentNames } from './names.js';

/** `gketest list --json --quiet` is the command, and each of its flags. */
function singly(lines) {
  return lines.flatMap((line) => {
    const [name, ...flags] = line.split(/ (?=-)/);
    return [name, ...flags.map((flag) => `${name} ${flag}`)];
  });
}

const released = singly(
  readFileSync(new URL('names.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n'),
);
const current = singly(currentNames());

test('no command, flag, config key or export of a release has gone', () => {
  expect(released.filter((name) => !current.includes(name))).toEqual([]);
});

test('each new one has been added to names.txt, and so is kept from then on', () => {
  expect(current.filter((name) => !released.includes(name))).toEqual([]);
});
