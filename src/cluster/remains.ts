import { GketestError, messageOf } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import { shellLine } from '../process/quote.js';
import { destroyOwn } from './destroy.js';
import { execute } from './execute.js';
import { lookFor } from './find.js';
import { saveLogs } from './logs.js';
import { waitOutOperations } from './observe.js';
import type { Plan, Step } from './plan/plan.js';
import { deletePoolStep } from './plan/pool-steps.js';
import { commandFor, planContext, type Session } from './session.js';

export interface RemainsOptions {
  keepOnFailure?: boolean | undefined;
  /** Diagnostics are saved here before anything is deleted. */
  artifacts?: string | undefined;
  /** The arguments that named the config, for the command that resumes. */
  resumeArguments?: string[] | undefined;
}

interface Subject {
  place: Place;
  /** `sent`: a create request has left, but nothing says that GKE took it. */
  state: 'found' | 'sent' | 'accepted';
}

interface Leak {
  message: string;
  command: string;
}

/** Keeps track of what one deploy may have left in the cloud, and clears it away if the deploy fails. */
export class Remains {
  readonly run: string;
  readonly #session: Session;
  readonly #options: RemainsOptions;
  #subject: Subject | undefined;
  #refusedOutright = false;
  readonly #newPools = new Set<string>();
  readonly #abandoned = new Map<Place, Promise<Leak | undefined>>();

  constructor(session: Session, run: string, options: RemainsOptions) {
    this.run = run;
    // A deadline that has passed must not stop the cleaning up.
    this.#session = { ...session, signal: session.interruption };
    this.#options = options;
  }

  found({ name, location }: Place): void {
    this.#subject = { place: { name, location }, state: 'found' };
  }

  creating(place: Place): void {
    this.#subject = { place, state: 'sent' };
  }

  createAccepted(): void {
    if (this.#subject) this.#subject.state = 'accepted';
  }

  stepAccepted({ id, pool }: Step): void {
    if (pool && id === `create/${pool}`) this.#newPools.add(pool);
  }

  /** Starts deleting the cluster in hand, while the caller goes on to another location. */
  abandon(): void {
    const subject = this.#subject;
    this.#subject = undefined;
    if (subject) this.#abandoned.set(subject.place, this.#deleteCluster(subject));
  }

  async awaitAbandoned(): Promise<void> {
    const leaks = await this.#leaksOfAbandoned();
    this.#session.signal.throwIfAborted();
    if (leaks.length > 0)
      throw leaked('The cluster is up, but cleaning up an earlier location failed.', leaks);
  }

  /** Cleans up, and returns the error to report. */
  async afterFailure(error: GketestError): Promise<GketestError> {
    const subject = this.#subject;
    const { signal } = this.#session;
    this.#refusedOutright = error.code !== 'timeout';
    const ownLeak = subject && !signal.aborted ? await this.#cleanUp(subject, error) : undefined;
    const leaks = [...(ownLeak ? [ownLeak] : []), ...(await this.#leaksOfAbandoned())];
    if (signal.aborted) return this.#interrupted(error);
    return leaks.length > 0 && error.code !== 'leaked' ? leaked(error.message, leaks, error) : error;
  }

  async #cleanUp(subject: Subject, error: GketestError): Promise<Leak | undefined> {
    const { place, state } = subject;
    const { artifacts, keepOnFailure } = this.#options;
    const { emit } = this.#session;
    const untouched = state === 'sent' || ['refused', 'bad-input'].includes(error.code);
    if (artifacts && !untouched) {
      await saveLogs(this.#session, place, artifacts).catch((failure: unknown) => {
        emit({ type: 'warning', message: `No diagnostics were saved: ${messageOf(failure)}` });
      });
    }
    if (!keepOnFailure)
      return state === 'found' ? this.#deleteBrokenPools(place) : this.#deleteCluster(subject);
    if (state === 'accepted') {
      emit({
        type: 'note',
        message: `The cluster is kept. Remove it with: ${commandFor(this.#session, 'destroy', place)}`,
      });
    }
    return undefined;
  }

  async #deleteCluster({ place, state }: Subject): Promise<Leak | undefined> {
    try {
      await destroyOwn(this.#session, place, this.run);
      this.#abandoned.delete(place);
      return undefined;
    } catch (error) {
      // What refused the create, such as a missing login, also refuses the look.
      if (state === 'sent' && this.#refusedOutright) return undefined;
      return { message: messageOf(error), command: commandFor(this.#session, 'destroy', place) };
    }
  }

  /** A failed creation may leave part of a pool, whose machines are billed. */
  async #deleteBrokenPools(place: Place): Promise<Leak | undefined> {
    if (this.#newPools.size === 0) return undefined;
    const stepFor = (name: string): Step =>
      deletePoolStep(planContext(this.#session, place), name, 'whose creation failed');
    const replan = async (session: Session): Promise<Plan> => {
      const pools = (await lookFor(session, place)).cluster?.nodePools ?? [];
      const broken = pools.filter(({ name, status }) => status === 'ERROR' && this.#newPools.has(name));
      return { phases: [broken.map(({ name }) => [stepFor(name)])], notes: [] };
    };
    try {
      await waitOutOperations(this.#session, place);
      await execute(this.#session, { place, ...(await replan(this.#session)), replan });
      return undefined;
    } catch (error) {
      const command = [...this.#newPools].map((name) => shellLine(stepFor(name).command)).join('\n');
      return { message: `What is left of new pools could not be deleted: ${messageOf(error)}`, command };
    }
  }

  async #leaksOfAbandoned(): Promise<Leak[]> {
    return (await Promise.all(this.#abandoned.values())).filter((leak) => leak !== undefined);
  }

  #interrupted(cause: GketestError): GketestError {
    const subject = this.#subject;
    const places = [...(subject ? [subject.place] : []), ...this.#abandoned.keys()];
    if (places.length === 0)
      return new GketestError('interrupted', 'Interrupted. Nothing was created.', { cause });
    const states = places.map((place) => {
      const certain = place === subject?.place && subject.state !== 'sent';
      return `Cluster ${place.name} in ${place.location} ${certain ? 'is kept' : 'may exist'}`;
    });
    const resume =
      subject && commandFor(this.#session, 'deploy', subject.place, this.#options.resumeArguments);
    const destroys = places.map((place) => `Destroy: ${commandFor(this.#session, 'destroy', place)}`);
    return new GketestError(
      'interrupted',
      `Interrupted. ${states.join('. ')}, and GKE finishes what it has started.`,
      {
        hint: [...(resume ? [`Resume:  ${resume}`] : []), ...destroys].join('\n'),
        cause,
      },
    );
  }
}

function leaked(message: string, leaks: Leak[], cause?: unknown): GketestError {
  return new GketestError('leaked', [message, ...leaks.map((leak) => leak.message)].join('\n'), {
    hint: leaks.map(({ command }) => command).join('\n'),
    cause,
  });
}
