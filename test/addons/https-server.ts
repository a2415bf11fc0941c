import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { folderWithKeys } from '../../src/sandbox/kubernetes/servers/keys.js';
import { folderWith } from './files.js';

/** Serves `files`, as they are at each request, on loopback. `trust` makes kubectl accept its certificate. */
export async function serveOverHttps(files: Record<string, string>) {
  const { cert, key } = await folderWithKeys(folderWith());
  const server = createServer({ cert, key }, ({ url = '' }, response) => {
    response.writeHead(url in files ? 200 : 404).end(files[url]);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    trust: { SSL_CERT_FILE: join(folderWith({ 'ca.pem': cert }), 'ca.pem') },
  };
}
