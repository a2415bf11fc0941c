import { destroyOwn } from '../commands/destroy.js';
import { AttemptTimeout } from '../commands/locations.js';
import { saveLogs } from '../commands/logs.js';
import { GketestError, messageOf, toGketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import type { Place } from '../gcloud/clusters.js';
import { commandFor, planContext, type Session } from '../model/session.js';
import { lookFor } from '../observe/find.js';
import { waitOutOperations } from '../observe/sizes.js';
import { deletePoolStep } from '../plan/pool/steps.js';
import type { Plan, Step } from '../plan/step.js';
import { shellLine } from '../process/quote.js';
import type { Reaper } from '../reaper/claims.js';
import { Abandoned } from './abandoned.js';

export interface RemainsOptions {
  keepOnFailure?: boolean | undefined;
  /** Diagnostics are saved here before anything is deleted. */
  artifacts?: string | undefined;
  /** The arguments that named the config, for the command that resumes. */
  resumeArguments?: string[] | undefined;
  /** Holds a claim on each cluster from before its create request until it is deleted or kept. */
  guard?: Reaper | undefined;
  /** Told when a failure leaves a cluster that `keepOnFailure` asked for. */
  onKept?: ((place: Place) => void) | undefined;
  /** Takes the leaks of earlier locations, which then do not fail a deploy whose cluster is up. */
  onLeaks?: ((leaks: GketestError[]) => void) | undefined;
}

interface Subject {
  place: Place;
  /** `sent`: a create request has left, but nothing says that GKE took it. */
  state: 'found' | 'sent' | 'accepted';
}

/** Keeps track of what one deploy may have left in the cloud, and clears it away if the deploy fails. */
export class Remains {
  readonly run: string;
  readonly #session: Session;
  readonly #options: RemainsOptions;
  readonly #abandoned: Abandoned;
  readonly #newPools = new Set<string>();
  #subject: Subject | undefined;

  constructor(session: Session, run: string, options: RemainsOptions) {
    this.run = run;
    // A deadline that has passed must not stop the cleaning up.
    this.#session = { ...session, signal: session.interruption };
    this.#options = options;
    this.#abandoned = new Abandoned(this.#session, options.guard);
  }

  found({ name, location }: Place): void {
    this.#subject = { place: { name, location }, state: 'found' };
  }

  /** The create request leaves once this has resolved. */
  async creating(place: Place): Promise<void> {
    await this.#options.guard?.claim({ place, run: this.run, inFlight: true });
    this.#subject = { place, state: 'sent' };
  }

  createAccepted(): void {
    if (this.#subject) this.#subject.state = 'accepted';
  }

  stepAccepted({ operationTypes, pool }: Step): void {
    if (pool && operationTypes.includes('CREATE_NODE_POOL')) this.poolAccepted(pool);
  }

  poolAccepted(name: string): void {
    this.#newPools.add(name);
  }

  /** Starts deleting the cluster in hand, while the caller goes on to another location. */
  abandon(error: unknown): void {
    const subject = this.#subject;
    this.#subject = undefined;
    if (!subject || subject.state === 'found') return;
    const timedOut = error instanceof AttemptTimeout;
    const claim = { place: subject.place, run: this.run, inFlight: timedOut };
    if (timedOut) this.#abandoned.addBusy(claim);
    else
      this.#abandoned.add(claim, (session) => this.#deleteCluster(session, subject, toGketestError(error)));
  }

  /** The cluster is up, and stays even if an earlier location has leaked. */
  async afterSuccess(place: Place): Promise<void> {
    const leaks = await this.#abandoned.leaks();
    const { signal } = this.#session;
    if (signal.aborted) throw withLeaks(this.#interrupted(signal.reason), leaks);
    if (this.#options.onLeaks) return this.#options.onLeaks(leaks);
    const message = `Cluster ${place.name} is up in ${place.location}, but cleaning up an earlier location failed.`;
    if (leaks.length > 0) throw withLeaks(new GketestError('failed', message), leaks);
  }

  /** Cleans up, and returns the error to report. */
  async afterFailure(error: GketestError): Promise<GketestError> {
    const subject = this.#subject;
    const { signal } = this.#session;
    const ownLeak = subject && !signal.aborted ? await this.#cleanUp(subject, error) : undefined;
    const earlierLeaks = await this.#abandoned.leaks();
    if (signal.aborted) return withLeaks(this.#interrupted(error), earlierLeaks);
    return withLeaks(error, [...(ownLeak ? [ownLeak] : []), ...earlierLeaks]);
  }

  async #cleanUp(subject: Subject, error: GketestError): Promise<GketestError | undefined> {
    const { place, state } = subject;
    const { artifacts, keepOnFailure, guard, onKept } = this.#options;
    const session = this.#session;
    if (keepOnFailure) {
      await guard?.drop(place);
      // A request that timed out may have made a cluster. One that we refuse is another call's.
      if (state === 'accepted' ? error.code !== 'refused' : state === 'sent' && error.code === 'timeout') {
        noteKept(session, place);
        onKept?.(place);
      }
    }
    const untouched = state === 'sent' || ['refused', 'bad-input'].includes(error.code);
    if (artifacts && !untouched) await saveArtifacts(session, place, artifacts);
    if (keepOnFailure) return undefined;
    return state === 'found' ? this.#deleteBrokenPools(place) : this.#deleteCluster(session, subject, error);
  }

  async #deleteCluster(
    session: Session,
    { place, state }: Subject,
    cause: GketestError,
  ): Promise<GketestError | undefined> {
    try {
      await destroyOwn(session, place, this.run);
    } catch (error) {
      // What refused the create, such as a missing login, also refuses the look.
      const refusedOutright = state === 'sent' && cause.code !== 'timeout';
      if (!refusedOutright) return toGketestError(error);
    }
    await this.#options.guard?.drop(place);
    return undefined;
  }

  /** A failed creation may leave part of a pool, whose machines are billed. */
  async #deleteBrokenPools(place: Place): Promise<GketestError | undefined> {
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
    } catch (cause) {
      const hint = [...this.#newPools].map((name) => shellLine(stepFor(name).command)).join('\n');
      const message = `What is left of new pools could not be deleted: ${messageOf(cause)}`;
      return new GketestError('leaked', message, { hint, cause });
    }
  }

  #interrupted(cause: GketestError): GketestError {
    if (!this.#subject)
      return new GketestError('interrupted', 'Interrupted. Nothing was created.', { cause });
    const { place, state } = this.#subject;
    const fate = state === 'sent' ? 'may exist' : 'is kept';
    const message = `Interrupted. Cluster ${place.name} in ${place.location} ${fate}, and GKE finishes what it has started.`;
    const resume = commandFor(this.#session, 'deploy', place, this.#options.resumeArguments);
    const hint = `Resume:  ${resume}\nDestroy: ${commandFor(this.#session, 'destroy', place)}`;
    return new GketestError('interrupted', message, { hint, cause });
  }
}

/** Never throws: the cleaning up that follows matters more. */
export async function saveArtifacts(session: Session, place: Place, folder: string): Promise<void> {
  await saveLogs(session, place, folder).catch((failure: unknown) => {
    session.emit({ type: 'warning', message: `No diagnostics were saved: ${messageOf(failure)}` });
  });
}

export function noteKept(session: Session, place: Place): void {
  const message = `The cluster is kept. Remove it with: ${commandFor(session, 'destroy', place)}`;
  session.emit({ type: 'warning', message });
}

/** A leak outranks the failure that led to it. */
export function withLeaks(error: GketestError, leaks: GketestError[]): GketestError {
  if (leaks.length === 0) return error;
  return new GketestError('leaked', [error, ...leaks].map(({ message }) => message).join('\n'), {
    hint: leaks.map(({ hint }) => hint).join('\n'),
    cause: error,
  });
}
