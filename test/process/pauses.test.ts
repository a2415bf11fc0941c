import { expect, test } from 'vitest';
import { describePauses, holdPause, insidePause } from '../../src/process/pauses.js';
import { sleep } from '../../src/process/wait.js';
import { scratchFolder } from './scratch.js';

test('pauses are counted: one that ends, even by throwing, leaves the other', async () => {
  const folder = scratchFolder();
  await holdPause(folder, 'upgrade', async () => {
    const inner = holdPause(folder, 'resize', async () => {
      expect(describePauses(folder)).toBe(
        `resize (process ${process.pid}), upgrade (process ${process.pid})`,
      );
      throw new Error('no capacity');
    });
    await expect(inner).rejects.toThrow('no capacity');
    expect(describePauses(folder)).toBe(`upgrade (process ${process.pid})`);
  });
  expect(describePauses(folder)).toBeUndefined();
});

test('only the callback is inside a pause, only for that cluster, and only while it lasts', async () => {
  const folder = scratchFolder();
  let leftOver: Promise<boolean> | undefined;
  const pause = holdPause(folder, 'resize', async () => {
    await sleep(1);
    leftOver = pause.then(() => insidePause(folder));
    return [insidePause(folder), insidePause(scratchFolder())];
  });
  expect(insidePause(folder)).toBe(false);
  expect(await pause).toEqual([true, false]);
  expect(await leftOver).toBe(false);
});
