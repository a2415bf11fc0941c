import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeTimings, Stopwatch, type Timings } from '../../src/cli/timings.js';
import type { WaitedOn } from '../../src/events.js';

type Span = [on: WaitedOn, from: number, to: number];

function timingsOf(spans: Span[], now: number): Timings {
  const stopwatch = new Stopwatch(0);
  for (const [on, from, to] of spans)
    stopwatch.record({ type: 'waited', on, from: from * 1000, to: to * 1000 });
  return stopwatch.read(now * 1000);
}

test("waits side by side count once, and nodes get only the time that is not GKE's", () => {
  const timings = timingsOf(
    [
      ['gke', 31, 43],
      ['gke', 1, 31],
      ['gke', 32, 40],
      ['nodes', 35, 47],
    ],
    70,
  );
  expect(timings).toEqual({ totalSeconds: 70, gkeSeconds: 42, nodesSeconds: 4, gketestSeconds: 24 });
  expect(describeTimings(timings)).toBe('Took 1m10s: GKE 42s, nodes 4s, gketest 24s.');
});

test("add-ons get the time that is neither GKE's nor the nodes'", () => {
  const timings = timingsOf(
    [
      ['gke', 0, 30],
      ['addons', 20, 55],
      ['nodes', 30, 35],
    ],
    60,
  );
  expect(describeTimings(timings)).toBe('Took 1m00s: GKE 30s, nodes 5s, add-ons 20s, gketest 5s.');
});

test('every second of a command goes to exactly one part, and none from before or after it', () => {
  const second = fc.integer({ min: -10, max: 70 });
  const span = fc.tuple(fc.constantFrom('gke' as const, 'nodes' as const), second, second);
  const property = fc.property(fc.array(span), (spans) => {
    const expected = { totalSeconds: 60, gkeSeconds: 0, nodesSeconds: 0, gketestSeconds: 0 };
    for (let at = 0; at < 60; at++) {
      const waits = spans.filter(([, from, to]) => from <= at && at < to).map(([on]) => on);
      expected[waits.includes('gke') ? 'gkeSeconds' : waits.length > 0 ? 'nodesSeconds' : 'gketestSeconds']++;
    }
    expect(timingsOf(spans, 60)).toEqual(expected);
  });
  fc.assert(property, { seed: 6 });
});
