import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { onFreePort } from '../../../../src/sandbox/kubernetes/servers/ports.js';

const { signal } = new AbortController();

test('a server that fails to start gets another port, outside the ephemeral range and claimed', async () => {
  const offered: number[] = [];
  const port = await onFreePort(signal, async (number) => {
    if (offered.push(number) === 1) throw new Error('address already in use');
  });
  expect(port.number).toBe(offered[1]);
  expect(port.number).toBeLessThan(32_768);
  const rival = createServer().listen(port.number + 1, '127.0.0.1');
  await expect(once(rival, 'listening')).rejects.toThrow('EADDRINUSE');
  port.release();
});

test('a server that never starts fails with its own error', async () => {
  await expect(onFreePort(signal, () => Promise.reject(new Error('bad flag')))).rejects.toThrow('bad flag');
});
