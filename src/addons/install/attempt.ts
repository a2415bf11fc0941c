import { GketestError, toGketestError } from '../../errors.js';
import type { Progress } from '../../events.js';
import type { Context } from '../../kube/context.js';
import { abortable } from '../../process/wait.js';
import { bestEffort, explainObjects } from '../health/explain.js';
import { unreadyAmong } from '../health/rollout.js';
import type { KubeObject } from '../objects.js';
import { UNLIMITED_MS, type Workload } from '../workload.js';
import { withLateDeadline } from './late-deadline.js';
import { pollPatiently } from './patience.js';
import { permissionError } from './refusals.js';

export interface Surroundings {
  /** A workload's deadline starts with this. */
  nodesReady: Promise<void>;
  /** Shows `work` to the user as the plan's step. */
  report(work: (progress: Progress) => Promise<void>): Promise<void>;
}

/** The waits for one workload. They share a step and a deadline, and a failure says what its pods were doing. */
export class Attempt {
  readonly #workload: Workload;
  readonly #around: Surroundings;
  #progress: Progress | undefined;
  #missing: string | undefined;
  #unready: KubeObject[] = [];

  constructor(workload: Workload, around: Surroundings) {
    this.#workload = workload;
    this.#around = around;
  }

  async run(ctx: Context, work: (ctx: Context) => Promise<void>): Promise<void> {
    const { title, timeoutMs } = this.#workload;
    const waitingFor = (): string => (this.#missing ? `${title}: ${this.#missing}` : title);
    try {
      await this.#around.report((progress) => {
        this.#progress = progress;
        const deadline = { timeoutMs, signal: ctx.signal, waitingFor };
        return withLateDeadline(deadline, this.#around.nodesReady, (signal) => work({ ...ctx, signal }));
      });
    } catch (error) {
      ctx.signal.throwIfAborted();
      throw permissionError(error, `install ${title}`) ?? (await this.#explained(ctx, error));
    }
  }

  /** Repeats `work` for as long as the cluster is not ready for it. */
  persist(ctx: Context, work: () => Promise<void>, { repeatable = true } = {}): Promise<void> {
    return this.#poll(ctx, () => work().then(() => undefined), repeatable);
  }

  async waitFor(ctx: Context, objects: KubeObject[]): Promise<void> {
    // A DaemonSet with no nodes yet looks ready.
    if (objects.some(({ kind }) => kind === 'DaemonSet'))
      await abortable(this.#around.nodesReady, ctx.signal);
    this.#unready = objects;
    const look = async (): Promise<string | undefined> => {
      const unready = await unreadyAmong(ctx, this.#unready, this.#workload.pool);
      this.#unready = unready.map(({ object }) => object);
      return unready.length > 1 ? `${unready[0]?.why}, and ${unready.length - 1} more` : unready[0]?.why;
    };
    await this.#poll(ctx, look, true);
  }

  async #poll(ctx: Context, look: () => Promise<string | undefined>, repeatable: boolean): Promise<void> {
    const progress = (missing: string): void => {
      this.#missing = missing;
      this.#progress?.(missing);
    };
    await pollPatiently(
      ctx,
      { what: this.#workload.title, timeoutMs: UNLIMITED_MS, progress, repeatable },
      look,
    );
    this.#missing = undefined;
  }

  async #explained(ctx: Context, cause: unknown): Promise<GketestError> {
    const { title, namespace, timeoutHint } = this.#workload;
    const { code, message, hint } = toGketestError(cause);
    const details = await bestEffort(ctx, (inner) => explainObjects(inner, this.#unready, namespace));
    return code === 'timeout'
      ? new GketestError(code, message + details, { hint: timeoutHint, cause })
      : new GketestError(code, `Could not install ${title}. ${message}${details}`, { hint, cause });
  }
}
