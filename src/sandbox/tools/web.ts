import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { GketestError } from '../../errors.js';
import { backoffMs, sleep } from '../../process/wait.js';
import type { InstallOptions } from './catalog.js';

const RETRIES = 3;
const STALL_MS = 60_000;
const HINT = 'Check the network and HTTPS_PROXY, or name a mirror in GKETEST_TOOLS_MIRROR. Then try again.';

/** Fetches the makers' files through the user's proxy, or from the user's mirror. */
export class Web {
  readonly #agent: EnvHttpProxyAgent;
  readonly #signal: AbortSignal | undefined;
  readonly #mirror: string | undefined;
  readonly #headers: Record<string, string> = { 'accept-encoding': 'identity' };

  constructor({ env, signal }: InstallOptions) {
    this.#signal = signal;
    if (env.GKETEST_TOOLS_MIRROR) {
      const { origin, pathname, username, password } = httpUrl(
        'GKETEST_TOOLS_MIRROR',
        env.GKETEST_TOOLS_MIRROR,
      );
      this.#mirror = origin + pathname.replace(/\/*$/, '/');
      const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
      if (username || password) this.#headers.authorization = `Basic ${login}`;
    }
    this.#agent = new EnvHttpProxyAgent({
      httpProxy: proxy(env, 'HTTP_PROXY'),
      httpsProxy: proxy(env, 'HTTPS_PROXY'),
      noProxy: env.no_proxy || env.NO_PROXY || '',
      // Proxies commonly allow tunnels to port 443 only.
      proxyTunnel: false,
      headersTimeout: STALL_MS,
      bodyTimeout: STALL_MS,
    });
  }

  /** Where `url` is fetched from, without any password. A mirror has a folder for each host. */
  locate(url: string): string {
    return this.#mirror ? url.replace('https://', this.#mirror) : url;
  }

  /** Hands the reply to `read`, asking for the bytes from `offset()` on. Repeats after a passing failure. */
  async get<T>(url: string, read: (reply: Response) => Promise<T>, offset = (): number => 0): Promise<T> {
    const located = this.locate(url);
    let furthest = 0;
    for (let failures = 0; ; failures++) {
      const from = offset();
      // A bad line that still makes headway is worth keeping on with.
      if (from > furthest) [furthest, failures] = [from, 0];
      try {
        const headers = { ...this.#headers, ...(from > 0 && { range: `bytes=${from}-` }) };
        const reply = await fetch(located, { headers, dispatcher: this.#agent, signal: this.#signal });
        if (reply.ok || (reply.status === 416 && from > 0)) return await read(reply);
        await reply.body?.cancel();
        if (reply.status < 500 && reply.status !== 429) failures = RETRIES;
        throw new Error(`HTTP ${reply.status}`);
      } catch (error) {
        this.#signal?.throwIfAborted();
        // Our own disk, not the network.
        if ((error as NodeJS.ErrnoException).syscall) throw error;
        if (failures >= RETRIES) {
          throw new GketestError('environment', `Cannot download ${located}: ${rootCause(error)}.`, {
            hint: HINT,
            cause: error,
          });
        }
      }
      await sleep(backoffMs(failures), this.#signal);
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}

/** fetch says only "fetch failed", and an error for several addresses has only a code. */
function rootCause(error: unknown): string | undefined {
  const { cause, message, code } = error as NodeJS.ErrnoException;
  return cause ? rootCause(cause) : message || code;
}

/** As curl reads them: lower case first, then ALL_PROXY, and `host:port` means http. */
function proxy(env: NodeJS.ProcessEnv, variable: string): string {
  const name = [variable.toLowerCase(), variable, 'all_proxy', 'ALL_PROXY'].find((one) => env[one]);
  const value = name && env[name];
  return value ? httpUrl(name, value.includes('://') ? value : `http://${value}`).href : '';
}

function httpUrl(variable: string, value: string): URL {
  if (/^https?:\/\//i.test(value) && URL.canParse(value)) return new URL(value);
  // The value may hold a password, so it is not shown.
  throw new GketestError('environment', `${variable} is not an http or https URL.`, {
    hint: 'Write it as https://HOST:PORT or http://HOST:PORT.',
  });
}
