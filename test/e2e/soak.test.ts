import { expect, test } from 'vitest';
import { playSeed, scenarioOf } from '../soak/seed.js';

test.each([5, 3].map((seed) => [seed, scenarioOf(seed)]))(
  'seed %i, of %s, harms nothing and leaks nothing unsaid',
  async (seed) => {
    const { violations, transcript } = await playSeed(seed);
    expect(violations, transcript.join('\n')).toEqual([]);
  },
);
