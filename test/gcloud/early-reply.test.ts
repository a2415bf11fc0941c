import { expect, test } from 'vitest';
import { takeReplyEarly } from '../../src/gcloud/early-reply.js';

/** A gcloud that prints these chunks, and then fails, so that only an early reply resolves. */
function reply(line, chunks) {
  return takeReplyEarly(line.split(' '), new AbortController().signal, async ({ onStdout }) => {
    for (const chunk of chunks) onStdout?.(Buffer.from(chunk));
    throw new Error('waited for the exit');
  });
}

test.each([[['[]\n']], [['{\n  "a": {\n  }', '\n}\n']], [['[\n  {\n  }\n', '\n]\n']]])(
  '%j is a whole reply',
  async (chunks) => {
    expect((await reply('gcloud beta container operations list', chunks)).stdout).toBe(chunks.join(''));
  },
);

test.each([
  ['gcloud container clusters describe c', ['{\n  "a": {\n  }\n']],
  ['gcloud container clusters describe c', ['{\n  "a": ', '[]\n']],
  ['gcloud container clusters list', ['[]\n']],
  ['gcloud compute disks list', ['[]\n']],
])('%s is waited for after %j', async (line, chunks) => {
  await expect(reply(line, chunks)).rejects.toThrow('waited for the exit');
});
