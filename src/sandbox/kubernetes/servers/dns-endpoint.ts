import { once } from 'node:events';
import { mkdir, rm } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import type { DnsAccess, KubernetesHostOptions } from '../contract.js';
import { type Keys, writePrivate } from './keys.js';

interface DnsEndpointOptions extends Pick<KubernetesHostOptions, 'authenticate' | 'trustFolder'> {
  keys: Keys;
  apiPort: number;
  access(): DnsAccess;
}

export interface DnsEndpoint {
  address: string;
  close(): Promise<void>;
}

function refuse(response: ServerResponse, code: number, reason: string, message = reason): void {
  const status = { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message };
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(status));
}

/** Google's front end for an API server. Unless told otherwise, it lets only Google's own tokens through. */
export async function startDnsEndpoint(options: DnsEndpointOptions): Promise<DnsEndpoint> {
  const { keys, apiPort, access, authenticate, trustFolder } = options;

  function answer(incoming: IncomingMessage, response: ServerResponse): void {
    const { method, url: path, headers } = incoming;
    const { allowExternalTraffic, enableK8sTokensViaDns } = access();
    if (!allowExternalTraffic) {
      refuse(response, 403, 'Forbidden', 'The DNS endpoint of this cluster does not allow external traffic.');
    } else if (enableK8sTokensViaDns || authenticate(headers.authorization?.replace(/^Bearer /i, '') ?? '')) {
      const onward = request({
        host: '127.0.0.1',
        port: apiPort,
        ca: keys.cert,
        agent: false,
        method,
        path,
        headers,
      });
      onward.on('response', (reply) => {
        response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
        pipeline(reply, response, () => undefined);
      });
      onward.on('error', () =>
        response.headersSent ? response.destroy() : refuse(response, 503, 'ServiceUnavailable'),
      );
      incoming.pipe(onward);
    } else {
      refuse(response, 401, 'Unauthorized');
    }
  }

  const server = createServer({ cert: keys.cert, key: keys.key }, answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  if (trustFolder) await mkdir(trustFolder, { recursive: true });
  const trusted = trustFolder && (await writePrivate(trustFolder, `${port}.crt`, keys.cert));
  return {
    address: `127.0.0.1:${port}`,
    async close() {
      if (trusted) await rm(trusted, { force: true });
      server.close();
      server.closeAllConnections();
    },
  };
}
