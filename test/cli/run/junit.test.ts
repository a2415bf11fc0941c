import fc from 'fast-check';
import { expect, test } from 'vitest';
import { junitXml } from '../../../src/cli/run/junit.js';
import { parseXml, testCases } from './support.js';

const timings = { totalSeconds: 3, gkeSeconds: 1, nodesSeconds: 0, gketestSeconds: 1, commandSeconds: 1 };

function xmlWith(message: string): string {
  return junitXml({
    cluster: null,
    timings,
    phases: [
      { name: 'deploy', status: 'passed', seconds: 1, message: null },
      { name: 'command', status: 'failed', seconds: 1, message },
      { name: 'destroy', status: 'error', seconds: 1, message },
    ],
  });
}

test('markup in a message comes back as the same text', () => {
  const message = `<a b="c"> &amp; ]]> 'é' 🙂\n\tsecond line`;
  const [root] = parseXml([xmlWith(message)]);
  expect(root?.attributes).toMatchObject({ tests: '3', failures: '1', errors: '1' });
  expect(testCases(root)[1]?.children).toMatchObject([
    { tag: 'failure', text: message, attributes: { message: message.split('\n')[0] } },
  ]);
});

test('the XML is valid whatever a message holds', () => {
  const unit = fc.oneof(
    fc.constantFrom('<', '&', '"', ']]>', '\u001b[31m', '\0', '\ufffe', '\ud800', '\udfff'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const roots = parseXml(fc.sample(fc.string({ unit }), { seed: 1, numRuns: 200 }).map(xmlWith));
  expect(roots.map((root) => testCases(root).length)).toEqual(Array(200).fill(3));
});
