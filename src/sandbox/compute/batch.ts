import { STATUS_CODES } from 'node:http';
import { randomHex } from '../ids.js';
import { invalid } from '../server/api-error.js';

const BLANK_LINE = /\r?\n\r?\n/;

/** Answers a multipart batch, each part of which is an HTTP request of its own. */
export async function answerBatch(
  batch: Request,
  answer: (part: Request) => Promise<Response>,
): Promise<Response> {
  const boundary = /boundary="?([^";]+)/.exec(batch.headers.get('content-type') ?? '')?.[1];
  if (!boundary) throw invalid('A batch must be multipart/mixed.');
  const parts = (await batch.text()).split(`--${boundary}`).slice(1, -1);
  if (parts.length === 0) throw invalid('A batch must hold at least one request.');
  const separator = `batch_${randomHex(16)}`;
  const lines: string[] = [];
  for (const part of parts) {
    const [envelope = '', head = '', ...body] = part.trim().split(BLANK_LINE);
    const [method, target = ''] = head.split(/\s/);
    const authorization =
      /^authorization: *(.*)$/im.exec(head)?.[1] ?? batch.headers.get('authorization') ?? '';
    const init = { method, headers: { authorization }, body: method === 'GET' ? null : body.join('\n\n') };
    const response = await answer(new Request(new URL(target, batch.url), init));
    // Refusing the whole batch is what makes gcloud fetch a new token.
    if (response.status === 401) return response;
    lines.push(
      `--${separator}`,
      'Content-Type: application/http',
      `Content-ID: <response-${/^content-id:\s*<(.*)>/im.exec(envelope)?.[1]}>`,
      '',
      `HTTP/1.1 ${response.status} ${STATUS_CODES[response.status]}`,
      'Content-Type: application/json; charset=UTF-8',
      '',
      await response.text(),
    );
  }
  const headers = { 'content-type': `multipart/mixed; boundary=${separator}` };
  return new Response([...lines, `--${separator}--`, ''].join('\r\n'), { headers });
}
