import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { folderWithKeys } from '../../../src/sandbox/kubernetes/servers/keys.js';
import { scratchFolder } from '../../process/scratch.js';

/** An HTTP status, or a connection that is cut once the request has arrived. */
export type Reply = number | 'cut';

export interface ApiServer {
  server: string;
  caCertificate: string;
  requests: { path: string; token: string | undefined }[];
  /** Used up one by one; after them every request succeeds. */
  replies: Reply[];
  close(): void;
  reopen(): void;
}

const REASONS: Record<number, string> = {
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  409: 'Conflict',
  429: 'TooManyRequests',
  500: 'InternalError',
  503: 'ServiceUnavailable',
};

/** Fails on cue, as a real control plane will not. */
export async function startApiServer(): Promise<ApiServer> {
  const { cert, key } = await folderWithKeys(scratchFolder());
  const requests: ApiServer['requests'] = [];
  const replies: Reply[] = [];
  const https = createServer({ cert, key }, (request: IncomingMessage, response: ServerResponse) => {
    requests.push({ path: request.url?.split('?')[0] ?? '', token: request.headers.authorization?.slice(7) });
    const code = replies.shift() ?? 200;
    if (code === 'cut') return void request.socket.destroy();
    const reason = REASONS[code];
    const failure = { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, reason, message: reason };
    response.writeHead(code, { 'content-type': 'application/json' });
    response.end(JSON.stringify(reason ? failure : { ok: true }));
  });
  await new Promise<void>((resolve) => https.listen(0, '127.0.0.1', resolve));
  const { port } = https.address() as AddressInfo;
  const close = (): void => https.close().closeAllConnections();
  onTestFinished(close);
  return {
    server: `https://127.0.0.1:${port}`,
    caCertificate: Buffer.from(cert).toString('base64'),
    requests,
    replies,
    close,
    reopen: () => https.listen(port, '127.0.0.1'),
  };
}
