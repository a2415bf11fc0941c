import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { Reply } from '../api/https.js';
import type { AutopilotPolicy, KubernetesHostOptions } from '../contract.js';
import { KUBELET_PORT } from '../nodes/node-object.js';
import { type Review, reviewAccess, reviewToken } from './access.js';
import type { Keys } from './keys.js';

interface GatewayOptions {
  keys: Keys;
  authenticate: KubernetesHostOptions['authenticate'];
  autopilot: AutopilotPolicy | undefined;
  kubelet(url: URL): Promise<Reply>;
}

export interface Gateway {
  url: string;
  close(): void;
}

/**
 * All that an API server can reach besides etcd: its two webhooks and every node's kubelet.
 * It is also the server's egress proxy, and never connects to the address that it is asked for.
 */
export async function startGateway({
  keys,
  authenticate,
  autopilot,
  kubelet,
}: GatewayOptions): Promise<Gateway> {
  async function answer(request: IncomingMessage): Promise<Reply> {
    const url = new URL(request.url ?? '/', 'https://127.0.0.1');
    if (url.pathname !== '/authenticate' && url.pathname !== '/authorize') return kubelet(url);
    const review = (await json(request)) as Review;
    const status =
      url.pathname === '/authorize' ? reviewAccess(review, autopilot) : reviewToken(review, authenticate);
    return { status: 200, text: JSON.stringify({ ...review, spec: {}, status }) };
  }

  const { cert, key } = keys;
  const server = createServer({ cert, key, ca: cert, requestCert: true }, async (request, response) => {
    const { status, text } = await answer(request).catch((error) => ({ status: 500, text: String(error) }));
    const type = text.startsWith('{') ? 'application/json' : 'text/plain';
    response.writeHead(status, { 'content-type': type }).end(text);
  });
  // Closing an idle connection would race with the API server's next use of it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  server.on('connect', ({ url = '' }: IncomingMessage, socket: Duplex) => {
    socket.on('error', () => socket.destroy());
    if (url === `127.0.0.1:${port}` || url.endsWith(`:${KUBELET_PORT}`)) {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, connect({ port, host: '127.0.0.1', noDelay: true }), socket, () => undefined);
    } else {
      socket.end('HTTP/1.1 502 The sandbox runs no containers and has no network\r\n\r\n');
    }
  });
  return {
    url: `https://127.0.0.1:${port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
