import { EventEmitter, once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Agent, type RequestOptions } from 'node:https';
import { backoffMs, sleep } from '../../../process/wait.js';
import { exchange, open } from './https.js';
import { type KubeObject, timestamp } from './objects.js';

const SERVER_ERROR_RETRIES = 4;

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** For `.catch()`: turns replies with these statuses into `undefined`. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

interface ApiOptions {
  port: number;
  ca: string;
  token: string;
  /** Aborts when the cluster stops. */
  signal: AbortSignal;
  /** Takes the failures of work that nobody awaits. */
  report(error: unknown): void;
}

/** The simulator's client. A call made while the API is away waits until it is back. */
export class Api {
  readonly signal: AbortSignal;
  readonly report: (error: unknown) => void;
  readonly #options: ApiOptions;
  readonly #agent = new Agent({ keepAlive: true, maxSockets: 16 });
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #up = true;

  constructor(options: ApiOptions) {
    this.#options = options;
    this.signal = options.signal;
    this.report = options.report;
    this.signal.addEventListener('abort', () => this.#agent.destroy());
  }

  setUp(up: boolean): void {
    this.#up = up;
    this.#changes.emit(up ? 'up' : 'down');
  }

  /** Waits for `work`, but not through an outage: it then carries on by itself. */
  whileUp(work: Promise<unknown>): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#up) this.#changes.once('down', resolve);
      else resolve();
      work.then(() => resolve(), reject).finally(() => this.#changes.off('down', resolve));
    });
  }

  async request<T>(method: string, path: string, body?: object, signal = this.signal): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const options = await this.#prepare(method, path, signal);
      const reply = await exchange({ ...options, agent: this.#agent }, body).catch(() => undefined);
      if (reply && reply.status < 300) return JSON.parse(reply.text);
      if (reply && (reply.status < 500 || attempt >= SERVER_ERROR_RETRIES)) {
        throw new ApiError(reply.status, `${method} ${path}: ${reply.text}`);
      }
      await sleep(backoffMs(attempt, 50, 1000), signal);
    }
  }

  async stream(path: string): Promise<IncomingMessage> {
    return open({ ...(await this.#prepare('GET', path, this.signal)), agent: false });
  }

  /** Resolves with nothing if the object exists already. */
  create<T = KubeObject>(path: string, body: object): Promise<T | undefined> {
    return this.request<T>('POST', path, body).catch(unless(409));
  }

  /** A JSON merge patch. Resolves with nothing if the object is gone. */
  patch<T = KubeObject>(path: string, body: object): Promise<T | undefined> {
    return this.request<T>('PATCH', path, body).catch(unless(404));
  }

  /** Deletes at once. With `uid`, a later object of the same name is spared. */
  async delete(path: string, uid?: string): Promise<void> {
    const options = { gracePeriodSeconds: 0, preconditions: { uid } };
    await this.request('DELETE', path, options).catch(unless(404, 409));
  }

  /** Records a Warning event about a namespaced object. */
  async warn(kind: string, { metadata }: KubeObject, reason: string, message: string): Promise<void> {
    const { name, namespace, uid } = metadata;
    const event = {
      metadata: { name: `${uid}.${reason.toLowerCase()}` },
      involvedObject: { apiVersion: 'v1', kind, name, namespace, uid },
      source: { component: kind === 'Pod' ? 'kubelet' : 'cloud-controller' },
      type: 'Warning',
      reason,
      message,
      count: 1,
      firstTimestamp: timestamp(),
      lastTimestamp: timestamp(),
    };
    // A namespace that is being deleted refuses new objects.
    await this.create(`/api/v1/namespaces/${namespace}/events`, event).catch(unless(403, 404));
  }

  async #prepare(method: string, path: string, signal: AbortSignal): Promise<RequestOptions> {
    while (!this.#up) await once(this.#changes, 'up', { signal });
    signal.throwIfAborted();
    const { port, ca, token } = this.#options;
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type, 'user-agent': 'kubelet' };
    return { method, path, port, ca, headers };
  }
}
