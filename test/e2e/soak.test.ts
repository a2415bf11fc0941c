import { expect, test } from 'vitest';
import { liveThrough } from '../soak/life-cycle.js';

test.each([11, 15])('seed %i leaves nothing of ours and touches nothing else', async (seed) => {
  const { violations, transcript } = await liveThrough(seed);
  expect(violations, transcript.join('\n')).toEqual([]);
});
