import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Operation } from '../../../src/sandbox/gke/model.js';
import { Timeline } from '../../../src/sandbox/gke/timeline.js';
import { changeSettings, DEFAULT_SETTINGS, type SettingsChange } from '../../../src/sandbox/settings.js';

// Only the date is false, and it stands still: what is left of a stretch is then all of it.
beforeEach(() => vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

async function remainingMs(change: SettingsChange, acceptedMsAgo = 0): Promise<number> {
  const settings = changeSettings(DEFAULT_SETTINGS, { operationSeconds: 10, ...change });
  const operation = { cluster: { name: 'a', world: { settings } }, startedAt: Date.now() - acceptedMsAgo };
  let remaining = 0;
  await new Timeline(operation as Operation).spend('resize', async (stretch) => {
    remaining = stretch.remainingMs();
    vi.setSystemTime(Date.now() + remaining);
  });
  return remaining;
}

test("an operation's time is counted from its acceptance", async () => {
  expect(await remainingMs({}, 4000)).toBe(6000);
});

test('variation stays within its bounds, uses them, and repeats with the seed', async () => {
  const draws: number[] = [];
  for (let seed = 0; seed < 40; seed++) draws.push(await remainingMs({ variation: 0.3, seed }));
  expect(Math.min(...draws)).toSatisfy((ms: number) => ms >= 7000 && ms < 8000);
  expect(Math.max(...draws)).toSatisfy((ms: number) => ms > 12_000 && ms <= 13_000);
  expect(await remainingMs({ variation: 0.3, seed: 7 })).toBeCloseTo(draws[7] ?? 0, 1);
});
