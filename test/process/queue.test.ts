import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { CallQueue } from '../../src/process/queue.js';

beforeEach(() => {
  vi.useFakeTimers();
});
afterEach(() => {
  vi.useRealTimers();
});

const never = (): Promise<never> => new Promise(() => {});
const after = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

test('calls start in order and evenly, with no burst after a quiet spell and no wait for slow ones', async () => {
  const queue = new CallQueue({ callsPerSecond: 5, queueSize: 10 });
  await vi.advanceTimersByTimeAsync(60_000);
  const starts = new Map<number, number>();
  for (const call of [0, 1, 2, 3]) {
    void queue.add(() => {
      starts.set(call, Date.now());
      return never();
    });
  }
  await vi.advanceTimersByTimeAsync(1000);
  expect([...starts.keys()]).toEqual([0, 1, 2, 3]);
  for (const call of [1, 2, 3]) {
    expect(Number(starts.get(call)) - Number(starts.get(call - 1))).toBeCloseTo(200, -1);
  }
});

test('a full queue refuses one more call, and takes it once there is room', async () => {
  const queue = new CallQueue({ callsPerSecond: 1, queueSize: 2 });
  const waiting = [queue.add(async () => 1), queue.add(async () => 2)];
  await expect(queue.add(async () => 3)).rejects.toMatchObject({ code: 'refused' });
  await vi.advanceTimersByTimeAsync(100);
  waiting.push(queue.add(async () => 4));
  await vi.advanceTimersByTimeAsync(3000);
  expect(await Promise.all(waiting)).toEqual([1, 2, 4]);
});

test('no more than maxRunning run at once, and a failure frees its place', async () => {
  const queue = new CallQueue({ callsPerSecond: 100, queueSize: 10, maxRunning: 2 });
  let running = 0;
  let most = 0;
  const call = async (): Promise<void> => {
    most = Math.max(most, ++running);
    await after(1000);
    running--;
    throw new Error('failed');
  };
  const outcomes = Promise.allSettled([1, 2, 3, 4, 5].map(() => queue.add(call)));
  await vi.advanceTimersByTimeAsync(5000);
  expect((await outcomes).map(({ status }) => status)).toEqual(Array(5).fill('rejected'));
  expect(most).toBe(2);
});

test('aborted calls never start, and those behind them do', async () => {
  const queue = new CallQueue({ callsPerSecond: 5, queueSize: 10 });
  const controller = new AbortController();
  const started: string[] = [];
  const add = (name: string, options = {}): Promise<unknown> =>
    queue.add(async () => started.push(name), options).catch((error) => error.message);
  const { signal } = controller;
  const calls = [add('first', { signal, admit: () => after(5000) }), add('second', { signal }), add('third')];
  await vi.advanceTimersByTimeAsync(1000);
  expect(started).toEqual([]);
  controller.abort(new Error('gave up'));
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await Promise.all(calls)).toEqual(['gave up', 'gave up', 1]);
  expect(started).toEqual(['third']);
});
