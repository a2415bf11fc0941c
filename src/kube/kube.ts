import { existsSync } from 'node:fs';
import { GketestError } from '../errors.js';
import { step } from '../events.js';
import { describePauses, holdPause, insidePause } from '../process/pauses.js';
import { type RunOptions, type RunResult, run } from '../process/run.js';
import { sleep, withDeadline } from '../process/wait.js';
import { clusterFolder, privateKubeconfig, rateLimitOf, readClusterRecord } from './cluster-folder.js';
import { commandFor, environmentFor, mayReadInput, mayStopHalfway, type Program } from './invocation.js';
import { KubeError, kindOf } from './kube-error.js';
import { inLane } from './lanes.js';
import { retryOwnCall, retryUserCall, withRenewal } from './retry.js';
import { type ClusterRef, contextName, type Site } from './site.js';
import { waitForGoodProbes } from './stability.js';

export interface OwnCallOptions extends Pick<RunOptions, 'signal' | 'input' | 'secrets' | 'timeoutMs'> {
  /** The call is safe to repeat, so it is retried after any passing fault. */
  retry?: boolean | undefined;
  /** No retry at all: the caller polls, or can do without an answer. */
  once?: boolean | undefined;
}

export interface UserCallOptions extends Pick<RunOptions, 'signal' | 'input' | 'passthrough'> {
  /** For the wait in the queue and the call together. */
  timeoutMs?: number | undefined;
  /** False skips both pace and pauses. */
  queue?: boolean | undefined;
}

const READ_TIMEOUT_MS = 120_000;
const STABLE_TIMEOUT_MS = 20 * 60_000;
/** An API server that has just come back forbids every call until it has loaded its roles. */
const STARTING_MS = 20_000;
const PROBE = ['get', '--raw', '/readyz', '--request-timeout=5s'];

/** kubectl and helm, aimed at one cluster and sent through its queue. */
export class Kube {
  readonly kubeconfig: string;
  readonly context: string;
  readonly #site: Site;
  readonly #ref: ClusterRef;
  readonly #folder: string;
  #lastProbe: KubeError | undefined;
  #startingUntil = 0;

  constructor(site: Site, ref: ClusterRef) {
    this.kubeconfig = privateKubeconfig(site, ref);
    this.context = contextName(site, ref);
    this.#site = site;
    this.#ref = ref;
    this.#folder = clusterFolder(site, ref);
  }

  /** A call of gketest's own: paced, never held. Gives stdout, or throws a KubeError. */
  kubectl(args: string[], options: OwnCallOptions): Promise<string> {
    return this.#ownCall('kubectl', args, options);
  }

  helm(args: string[], options: OwnCallOptions): Promise<string> {
    return this.#ownCall('helm', args, options);
  }

  /** Reads an API path as JSON, which spares kubectl its discovery calls. */
  async get<T>(apiPath: string, options: OwnCallOptions): Promise<T> {
    const { timeoutMs = READ_TIMEOUT_MS, retry = true } = options;
    return JSON.parse(await this.kubectl(['get', '--raw', apiPath], { ...options, timeoutMs, retry }));
  }

  /** Whether the API is ready at this moment. */
  async probe(signal?: AbortSignal): Promise<boolean> {
    return (await this.whyNotReady(signal)) === undefined;
  }

  /** kubectl's words and the address, unless the API is ready. No wait cures a lost login, so that is thrown. */
  async whyNotReady(signal?: AbortSignal): Promise<string | undefined> {
    const attempt = (): Promise<RunResult> =>
      this.#attempt('kubectl', PROBE, { signal, timeoutMs: READ_TIMEOUT_MS });
    // A server that is starting refuses every token, and each new one costs a gcloud.
    const renewed = this.#lastProbe?.kind === 'unauthorized';
    const result = await (renewed ? attempt() : withRenewal(this.#site, signal, attempt));
    this.#lastProbe = result.exitCode === 0 ? undefined : this.errorOf(result);
    if (this.#lastProbe?.kind === 'login') throw this.#lastProbe;
    return this.#lastProbe?.reason;
  }

  errorOf(result: RunResult): KubeError {
    return new KubeError(result, readClusterRecord(this.#site, this.#ref).server);
  }

  /** A call of the user's: paced, and held by pauses. Resolves whatever its exit code. */
  async userCall(program: Program, args: string[], options: UserCallOptions = {}): Promise<RunResult> {
    const { signal, timeoutMs = Number.POSITIVE_INFINITY, input, passthrough, queue = true } = options;
    const site = this.#site;
    const command = commandFor(program, args, this);
    // Without a copy of stderr nothing shows why a call failed, and so it is not repeated.
    const keepStderr = input !== undefined || !mayReadInput(args);
    const shared = { env: environmentFor(site.env, this), emit: site.emit, input, passthrough, keepStderr };
    // kubectl reports each change on stdout, which goes unseen when it is passed through.
    const repeatable = !(passthrough && program === 'kubectl' && mayStopHalfway(args));
    let queued = false;
    const waitingFor = (): string => {
      if (!queued) return `${program} to finish`;
      const pauses = describePauses(this.#folder);
      return pauses ? `the end of a pause on ${this.#ref.name}: ${pauses}` : `${program}'s turn in the queue`;
    };
    return withDeadline({ timeoutMs, signal, waitingFor }, (inner) =>
      retryUserCall(site, { repeatable, passthrough, signal: inner }, () => {
        const call = (): Promise<RunResult> => {
          queued = false;
          return run(command, { ...shared, signal: inner });
        };
        queued = true;
        const lane = insidePause(this.#folder) ? 'pause-holder' : 'user';
        return queue ? inLane(site, this.#ref, { lane, signal: inner }, call) : call();
      }),
    );
  }

  /** Holds users' calls, in every process, during `work` and then until the API is stable. */
  async pause<T>(
    reason: string,
    work: () => Promise<T>,
    { signal, settle = true }: { signal?: AbortSignal | undefined; settle?: boolean | undefined } = {},
  ): Promise<T> {
    signal?.throwIfAborted();
    return holdPause(this.#folder, reason, async () => {
      const result = await work();
      if (settle && existsSync(this.kubeconfig)) await this.waitUntilStable({ signal });
      return result;
    });
  }

  waitUntilStable(options: Pick<RunOptions, 'signal' | 'timeoutMs'>): Promise<void> {
    const { signal, timeoutMs = STABLE_TIMEOUT_MS } = options;
    const { stableProbes } = rateLimitOf(this.#site, this.#ref);
    return step(this.#site.emit, 'Wait for a stable API', (progress) =>
      waitForGoodProbes({ name: this.#ref.name, stableProbes, timeoutMs, signal, progress }, (inner) =>
        this.whyNotReady(inner),
      ),
    );
  }

  async #ownCall(program: Program, args: string[], options: OwnCallOptions): Promise<string> {
    const policy = { repeatable: options.retry ?? false, signal: options.signal };
    const attempt = (): Promise<RunResult> => this.#attempt(program, args, options);
    const result = await (options.once
      ? withRenewal(this.#site, options.signal, attempt)
      : retryOwnCall(this.#site, policy, attempt));
    if (result.exitCode !== 0) throw this.errorOf(result);
    return result.stdout;
  }

  async #attempt(program: Program, args: string[], options: OwnCallOptions): Promise<RunResult> {
    const { env, emit } = this.#site;
    if (!existsSync(this.kubeconfig)) {
      throw new GketestError('failed', `The kubeconfig of ${this.#ref.name} is gone: ${this.kubeconfig}.`, {
        hint: `If the cluster still exists, run: gketest kubeconfig ${this.#ref.name}`,
      });
    }
    const command = commandFor(program, args, this);
    // A user's kuberc may add prompts and other defaults to any command.
    const ownEnv = { ...environmentFor(env, this), KUBERC: 'off' };
    const result = await inLane(this.#site, this.#ref, { lane: 'own', signal: options.signal }, () =>
      run(command, { ...options, env: ownEnv, emit }),
    );
    const kind = result.exitCode === 0 ? undefined : kindOf(result);
    if (kind === 'unreachable') this.#startingUntil = performance.now() + STARTING_MS;
    if (kind !== 'forbidden' || !options.retry || performance.now() > this.#startingUntil) return result;
    await sleep(1000, options.signal);
    return this.#attempt(program, args, options);
  }
}
