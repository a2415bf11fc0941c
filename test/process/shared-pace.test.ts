import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../../src/process/read-file.js';
import { takeSlot } from '../../src/process/shared-pace.js';
import { scratchFolder } from './scratch.js';

const HOURLY = 1 / 3600;

test('one caller gets the slot, and those that give up waiting book nothing', async () => {
  const folder = scratchFolder();
  await takeSlot(folder, HOURLY);
  const booked = readText(join(folder, 'slot.json'));
  const late = [1, 2, 3].map(() => takeSlot(folder, HOURLY, AbortSignal.timeout(100)));
  expect((await Promise.allSettled(late)).map(({ status }) => status)).toEqual(Array(3).fill('rejected'));
  expect(readText(join(folder, 'slot.json'))).toBe(booked);
});

test.each([
  ['from before the clock was set back', JSON.stringify({ next: Date.now() + 86_400_000 })],
  ['cut short', '{"vers'],
  ['of another shape', '{"next":"soon"}'],
])('a slot file %s, with its lock left behind, holds nobody up', async (_, text) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'slot.json'), text);
  writeFileSync(join(folder, 'slot.json.lock'), '');
  utimesSync(join(folder, 'slot.json.lock'), new Date(), new Date(Date.now() + 86_400_000));
  await takeSlot(folder, HOURLY);
  expect(readdirSync(folder)).toEqual(['slot.json']);
});

test('a folder that has been removed is not made again', async () => {
  const parent = scratchFolder();
  await takeSlot(join(parent, 'gone'), 5);
  expect(readdirSync(parent)).toEqual([]);
});
