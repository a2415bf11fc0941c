import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { type Interrupts, watchInterrupts } from '../../src/cli/interrupts.js';

let insisted: number;
let interrupts: Interrupts;

beforeEach(() => {
  vi.useFakeTimers();
  insisted = 0;
  interrupts = watchInterrupts(() => insisted++);
});
afterEach(() => {
  interrupts.stop();
  vi.useRealTimers();
});

function receive(signal: NodeJS.Signals, afterMs: number): void {
  vi.advanceTimersByTime(afterMs);
  // Only ours: the test runner may listen too.
  process.listeners(signal).at(-1)?.(signal);
}

test('the first signal aborts, and a later one insists', () => {
  receive('SIGTERM', 0);
  expect([interrupts.signal.aborted, insisted]).toEqual([true, 0]);
  receive('SIGINT', 1000);
  expect([interrupts.received, insisted]).toEqual(['SIGTERM', 1]);
});

test('one Ctrl-C that npm forwards as well, or a terminal closed meanwhile, lets the work wind up', () => {
  receive('SIGINT', 0);
  receive('SIGINT', 5);
  receive('SIGHUP', 1000);
  expect(insisted).toBe(0);
});
