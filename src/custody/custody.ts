import { join } from 'node:path';
import { GketestError, messageOf, toGketestError } from '../errors.js';
import type { Fates } from '../execute/runner.js';
import { type Place, placeKey } from '../gcloud/clusters.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import { TOKEN_AWAY } from '../kube/kube-error.js';
import { leakOf } from '../model/leaks.js';
import { commandFor, type Session } from '../model/session.js';
import { saveLogs } from '../observe/logs.js';
import { AttemptTimeout } from '../plan/itinerary.js';
import { abortable, poll, sleep, withScope } from '../process/wait.js';
import { destroyOwn } from '../rounds/deletion.js';
import { type Claim, describeHandover, handOver, Reaper } from './claims.js';
import { cancelled, hurryDeletes, resumable } from './interruption.js';
import { creationOf, type Holding, rollBack, withLeaks } from './rollback.js';

export interface CustodySettings {
  keepOnFailure?: boolean | undefined;
  /** Diagnostics are saved here before anything is deleted. */
  artifacts?: string | undefined;
  /** The arguments that named the config, for the command that resumes. */
  resumeArguments?: string[] | undefined;
  /** What the call creates is deleted also if it is interrupted or killed. Otherwise it can be resumed. */
  guarded?: boolean;
}

/** What became of the clusters. `none`: there was none to delete, or a failed deploy has cleared it away. */
export type Cleanup = 'none' | 'deleted' | 'kept' | 'deleting' | 'handed-over' | 'leaked';

type Leak = GketestError | undefined;

/** How long a finished call waits for abandoned clusters to go. A pool that hangs can hold one up for half an hour. */
const PATIENCE_MS = 60_000;

/** The clusters that one call works on, which of them it owns, and what becomes of them however it ends. */
export class Custody {
  cleanup: Cleanup = 'none';
  /** A deadline that has passed must not stop the cleaning up, so none reaches this session. */
  readonly #session: Session;
  readonly #settings: CustodySettings;
  readonly #reaper: Reaper;
  readonly #held = new Map<string, Holding>();
  readonly #abandoned = new Map<string, { holding: Holding; leak: Promise<Leak> }>();
  readonly #impatience = new AbortController();
  readonly #kept: Place[] = [];
  #hurried: Promise<boolean> | undefined;

  constructor(session: Session, settings: CustodySettings) {
    this.#session = { ...session, signal: session.interruption };
    this.#settings = settings;
    this.#reaper = new Reaper(session);
    // There is no time to wait until the work has wound down.
    session.interruption.addEventListener('abort', () => void this.#hurry());
  }

  /** With `run`, the call owns the cluster, and may create it once this has resolved. Gives the record of its steps. */
  async hold({ name, location }: Place, run?: string, pools?: string[]): Promise<Fates> {
    const place = { name, location };
    const fates: Fates = new Map();
    if (this.#session.rehearsal) return fates;
    if (run && this.#settings.guarded) await this.#reaper.claim({ place, run, inFlight: true });
    this.#held.set(placeKey(place), { place, run, fates, ...(pools && { pools }) });
    return fates;
  }

  async letGo(place: Place): Promise<void> {
    this.#held.delete(placeKey(place));
    await this.#reaper.drop(place);
  }

  /** Starts deleting a cluster, while the caller goes on to another location. */
  abandon(place: Place, error: unknown): void {
    const holding = this.#held.get(placeKey(place));
    this.#held.delete(placeKey(place));
    if (!holding?.run) return;
    const claim = { place, run: holding.run, inFlight: error instanceof AttemptTimeout };
    const signal = AbortSignal.any([this.#session.signal, this.#impatience.signal]);
    const clear = async (): Promise<Leak> => {
      // GKE may go on creating it for longer than this process lives.
      if (claim.inFlight) return this.#handOver(claim);
      const leak = await this.#rollBack({ ...this.#session, signal }, holding, toGketestError(error));
      return leak && signal.aborted ? this.#handOver(claim) : leak;
    };
    this.#abandoned.set(placeKey(place), { holding, leak: clear() });
  }

  /** Waits until no abandoned cluster stands in this place. One that will not go is held again, and the result is false. */
  async cleared(place: Place, signal: AbortSignal): Promise<boolean> {
    const key = placeKey(place);
    const there = this.#abandoned.get(key);
    const leak = there && (await abortable(there.leak, signal));
    this.#abandoned.delete(key);
    if (leak) this.#held.set(key, { ...there.holding, leak });
    return !leak;
  }

  /** Gives the create requests that are on their way a moment to be answered, since one cut short may or may not count. */
  async answered(signal: AbortSignal): Promise<void> {
    const isOpen = ({ fates }: Holding): boolean =>
      fates.get('create')?.stage === 'sent' && !fates.get('create')?.error;
    const patience = { what: 'replies', timeoutMs: 30_000, maxIntervalMs: 250, signal };
    await poll(patience, async () => ([...this.#held.values()].some(isOpen) ? 'a reply' : undefined)).catch(
      () => {},
    );
  }

  /** If `work` fails, undoes it. */
  async rollingBack<T>(session: Session, work: (session: Session) => Promise<T>): Promise<T> {
    try {
      const result = await withScope(session.signal, ({ signal }) => work({ ...session, signal }));
      for (const claim of this.#reaper.claims) await this.#reaper.claim({ ...claim, inFlight: false });
      return result;
    } catch (thrown) {
      const error = toGketestError(thrown);
      await this.afterFailure(error);
      const leaks = [...this.#held.values()].map((holding) => this.#rollBack(this.#session, holding, error));
      throw withLeaks(
        error,
        (await Promise.all(leaks)).filter((leak) => leak !== undefined),
      );
    }
  }

  /** Keeps the clusters and saves diagnostics, as far as that was asked for. */
  async afterFailure(error?: GketestError): Promise<void> {
    const { artifacts, guarded } = this.#settings;
    // A token source that is away says nothing against the cluster, and the same deploy finishes it.
    const tokenAway = isGcloudError(error, 'token-away') || TOKEN_AWAY.test(error?.message ?? '');
    const keepOnFailure = this.#settings.keepOnFailure || (!guarded && tokenAway);
    const session = this.#session;
    session.signal.throwIfAborted();
    const holdings = [...this.#held.values()];
    const there = holdings.filter((holding) => !['unsent', 'refused'].includes(creationOf(holding)));
    if (keepOnFailure) {
      for (const { place } of holdings) await this.letGo(place);
      for (const { place } of there.filter(({ run }) => run)) {
        this.#kept.push(place);
        this.cleanup = 'kept';
        session.emit({
          type: 'warning',
          message: `The cluster is kept. Remove it with: ${commandFor(session, 'destroy', place)}`,
        });
      }
    }
    if (!artifacts || error?.code === 'refused' || error?.code === 'bad-input') return;
    for (const { place } of there.filter((holding) => creationOf(holding) !== 'sent')) {
      await saveLogs(session, place, holdings.length > 1 ? join(artifacts, place.name) : artifacts).catch(
        (failure: unknown) => {
          session.emit({ type: 'warning', message: `No diagnostics were saved: ${messageOf(failure)}` });
        },
      );
    }
    session.signal.throwIfAborted();
  }

  /** Deletes the clusters that the call owns. Throws `leaked` if one remains. */
  async destroyAll(): Promise<void> {
    const outcomes = [...this.#held.values()].map(async ({ place, run }): Promise<Leak> => {
      if (!run) return undefined;
      const { status } = await destroyOwn(this.#session, place, run);
      await this.letGo(place);
      const message = `This run's cluster was already gone. Any other named ${place.name} is left alone.`;
      if (status === 'deleted') this.cleanup = status;
      else this.#session.emit({ type: 'note', message });
      return undefined;
    });
    const [leak, ...others] = (
      await Promise.all(outcomes.map((outcome) => outcome.catch(toGketestError)))
    ).filter((each) => each !== undefined);
    if (leak) throw withLeaks(leak, others);
  }

  /** Runs the whole call. What it still holds is kept after a success, and left to the background process otherwise. */
  async over<T>(work: () => Promise<T>): Promise<T> {
    const { interruption, emit } = this.#session;
    const { guarded, resumeArguments } = this.#settings;
    const [outcome] = await Promise.allSettled([work()]);
    let error = outcome.status === 'rejected' ? toGketestError(outcome.reason) : undefined;
    const leaks = await this.#leaks();
    if (interruption.aborted && (error || this.#held.size > 0)) {
      throw guarded
        ? await this.#cancel()
        : withLeaks(resumable(this.#session, [...this.#held.values()], resumeArguments), leaks);
    }
    const up = [...this.#held.values()].map(({ place }) => place);
    if (!error) for (const place of up) await this.letGo(place);
    if (leaks.length > 0) {
      const lead =
        up.map(({ name, location }) => `Cluster ${name} is up in ${location}, but cleaning`)[0] ?? 'Cleaning';
      error = withLeaks(error ?? new GketestError('failed', `${lead} up an earlier location failed.`), leaks);
    }
    if (error?.code === 'leaked') this.cleanup = 'leaked';
    const handover = await this.#reaper.release();
    if (handover)
      emit({ type: 'note', message: `Deleting is tried again by ${describeHandover(handover)}.` });
    if (error || outcome.status === 'rejected') throw error;
    return outcome.value;
  }

  async #rollBack(session: Session, holding: Holding, cause: GketestError): Promise<Leak> {
    const leak = await rollBack(session, holding, cause);
    const { place, run } = holding;
    if (session.signal.aborted) return leak;
    if (!leak) await this.letGo(place);
    // The background process keeps looking for a cluster whose create request had no clear answer.
    else if (run && ['sent', 'refused'].includes(creationOf(holding)))
      await this.#reaper.claim({ place, run, inFlight: true });
    return leak;
  }

  async #leaks(): Promise<GketestError[]> {
    const outcomes = Promise.all([...this.#abandoned.values()].map(({ leak }) => leak));
    await withScope(undefined, ({ signal }) => Promise.race([outcomes, sleep(PATIENCE_MS, signal)]));
    this.#impatience.abort();
    return (await outcomes).filter((leak) => leak !== undefined);
  }

  async #handOver(claim: Claim): Promise<Leak> {
    const { name, location } = claim.place;
    try {
      const taker = describeHandover(await handOver(this.#session, claim));
      await this.#reaper.drop(claim.place);
      const message =
        `The unfinished cluster in ${location} is handed to ${taker}, which deletes it as soon as GKE allows. ` +
        `Until then two clusters may be named ${name}, so give later commands --location.`;
      this.#session.emit({ type: 'warning', message });
      return undefined;
    } catch (error) {
      return leakOf(
        this.#session,
        claim.place,
        `no background process could be started: ${messageOf(error)}`,
      );
    }
  }

  async #cancel(): Promise<GketestError> {
    const sent = await this.#hurry();
    const doomed = this.#reaper.claims.map(({ place }) => place);
    const handover = await this.#reaper.release();
    if (handover) this.cleanup = sent ? 'deleting' : 'handed-over';
    return cancelled(this.#session, { doomed, kept: this.#kept, sent, handover });
  }

  #hurry(): Promise<boolean> {
    this.#hurried ??= hurryDeletes(this.#session, this.#reaper.claims);
    return this.#hurried;
  }
}
