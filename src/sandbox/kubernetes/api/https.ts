import type { IncomingMessage } from 'node:http';
import { type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';

export interface Reply {
  status: number;
  text: string;
}

/** Sends a request to loopback and resolves once the reply begins. */
export function open(options: RequestOptions, body?: object): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const payload = body ? JSON.stringify(body) : '';
    // Node sends a DELETE's body unframed unless it is told the length.
    const headers = { ...options.headers, 'content-length': Buffer.byteLength(payload) };
    request({ ...options, headers, host: '127.0.0.1' }, resolve)
      .on('error', reject)
      .end(payload);
  });
}

export async function exchange(options: RequestOptions, body?: object): Promise<Reply> {
  const response = await open(options, body);
  return { status: response.statusCode ?? 0, text: await text(response) };
}

/** One health check. Its own deadline covers a port whose holder accepts and says nothing. */
export async function answersOk(options: RequestOptions): Promise<boolean> {
  return (await exchange({ ...options, agent: false, signal: AbortSignal.timeout(5000) })).status === 200;
}
