import type { ZodType } from 'zod';
import { GketestError } from '../errors.js';
import type { Emit } from '../events.js';
import { CallQueue } from '../process/queue.js';
import { type RunOptions, type RunResult, run } from '../process/run.js';
import { backoffMs, sleep } from '../process/wait.js';
import { errorText } from './classify.js';
import { GkeClock } from './clock.js';
import { GcloudError, isGcloudError } from './gcloud-error.js';

/** What every gcloud command of one call has in common. */
export interface Scope {
  project: string;
  track: 'ga' | 'beta';
}

interface CallOptions {
  signal: AbortSignal;
  secrets?: string[] | undefined;
}

// One gcloud takes up to 90 MB, so the number running is capped for the whole process. Those that only
// wait have a queue of their own, so that they cannot keep a delete from being sent.
const calls = new CallQueue({ callsPerSecond: 20, queueSize: 10_000, maxRunning: 8 });
const waits = new CallQueue({ callsPerSecond: 20, queueSize: 10_000, maxRunning: 6 });

/** gcloud's own retries take about 30 seconds for each request. */
const CALL_TIMEOUT_MS = 5 * 60_000;
const READ_RETRIES = 5;
/** With pauses of up to half a minute, about five minutes. */
const TOKEN_RETRIES = 16;

export function gcloudCommand({ project, track }: Scope, args: string[]): string[] {
  const prefix = track === 'beta' && args[0] === 'container' ? ['beta'] : [];
  return ['gcloud', ...prefix, ...args, `--project=${project}`, '--quiet', '--format=json'];
}

/** Runs gcloud for one project. */
export class Gcloud {
  readonly scope: Scope;
  readonly emit: Emit;
  readonly clock = new GkeClock();
  readonly #env: NodeJS.ProcessEnv;

  /** `kubeconfig` is a path that gcloud may have: it replaces a kubeconfig that it cannot load. */
  constructor(scope: Scope, options: { env: NodeJS.ProcessEnv; kubeconfig: string; emit: Emit }) {
    this.scope = scope;
    this.emit = options.emit;
    this.#env = {
      ...options.env,
      KUBECONFIG: options.kubeconfig,
      // Replies, and the warning that a listing is partial, must arrive whatever the user has configured.
      CLOUDSDK_CORE_USER_OUTPUT_ENABLED: 'true',
      CLOUDSDK_CORE_VERBOSITY: 'warning',
      CLOUDSDK_CORE_LOG_HTTP: 'false',
      CLOUDSDK_CORE_SHOW_STRUCTURED_LOGS: 'never',
    };
  }

  /** Runs a whole command, and again only if it had no good token. A failure does not prove that GKE did nothing. */
  async send(command: string[], { signal, secrets }: CallOptions): Promise<RunResult> {
    const options = { signal, secrets, timeoutMs: CALL_TIMEOUT_MS };
    for (let attempt = 0; ; attempt++) {
      try {
        return await calls.add(() => this.#run(command, options), { signal });
      } catch (error) {
        if (attempt === 0 && isGcloudError(error, 'login') && /code=401|UNAUTHENTICATED/.test(error.text))
          continue;
        if (attempt === TOKEN_RETRIES || !isGcloudError(error, 'token-away')) throw error;
        if (attempt === 0) this.emit({ type: 'note', message: `Trying again: ${error.text.split('\n')[0]}` });
        await sleep(backoffMs(attempt, 1000, 30_000), signal);
      }
    }
  }

  /** Runs a command that changes nothing, again after a passing failure. */
  async read<T>(
    args: string[],
    schema: ZodType<T>,
    signal: AbortSignal,
  ): Promise<{ value: T; stderr: string }> {
    for (let attempt = 0; ; attempt++) {
      try {
        const result = await this.send(gcloudCommand(this.scope, args), { signal });
        return { value: this.#parse(result, schema), stderr: result.stderr };
      } catch (error) {
        if (attempt === READ_RETRIES || !isGcloudError(error, 'unknown-outcome', 'rate-limit')) throw error;
        await sleep(backoffMs(attempt, 1000), signal);
      }
    }
  }

  /** Runs a command that blocks until something has happened. */
  async block<T>(args: string[], schema: ZodType<T>, signal: AbortSignal): Promise<T> {
    const command = gcloudCommand(this.scope, args);
    return this.#parse(await waits.add(() => this.#run(command, { signal }), { signal }), schema);
  }

  #parse<T>(result: RunResult, schema: ZodType<T>): T {
    const reply = parseReply(result, schema);
    this.clock.learn(reply);
    return reply;
  }

  async #run(command: string[], options: Omit<RunOptions, 'env'>): Promise<RunResult> {
    const result = await run(command, { ...options, env: this.#env, emit: this.emit });
    if (result.exitCode === 0) return result;
    const what = `This command failed: ${result.command}`;
    if (result.exitCode !== null) throw new GcloudError(what, errorText(result.stderr));
    const how = result.timedOut ? 'did not answer in time' : `was ended by ${result.signal}`;
    throw new GcloudError(what, `gcloud ${how}.`, 'unknown-outcome');
  }
}

export function parseReply<T>({ command, stdout }: RunResult, schema: ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(stdout));
  } catch (cause) {
    // The reply itself stays out of the message: it may hold metadata values and registry headers.
    throw new GketestError('failed', `This command printed something that gketest cannot read: ${command}`, {
      hint: 'Run it to see its output. `gketest doctor` checks the version of gcloud.',
      cause,
    });
  }
}
