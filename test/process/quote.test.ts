import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellLine } from '../../src/process/quote.js';
import { run } from '../../src/process/run.js';

test('ordinary words are left bare', () => {
  expect(shellLine(['gcloud', '--labels=a=b,c=d', './x.yaml'])).toBe('gcloud --labels=a=b,c=d ./x.yaml');
});

test('a shell reads any words back unchanged', async () => {
  const unit = fc.constantFrom(...'ab \'"\\$`*?~#!;&|<>(){}[]=\n\té');
  const words = fc.sample(fc.string({ unit }), { seed: 1, numRuns: 300 });
  const { stdout } = await run(['/bin/sh', '-c', shellLine(['printf', '%s\\0', ...words])], { env: {} });
  expect(stdout.split('\0').slice(0, -1)).toEqual(words);
});
