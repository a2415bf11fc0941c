import { leakOf } from '../commands/destroy.js';
import { type GketestError, messageOf } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import type { Session } from '../model/session.js';
import { sleep, withScope } from '../process/wait.js';
import { type Claim, describeHandover, Reaper } from '../reaper/claims.js';

/** How long a finished deploy waits for these deletes. One may be held up by a pool that hangs for half an hour. */
const PATIENCE_MS = 60_000;

/** The clusters in locations that a deploy has given up, which are deleted while it goes on. */
export class Abandoned {
  readonly #session: Session;
  readonly #guard: Reaper | undefined;
  readonly #impatience = new AbortController();
  readonly #outcomes: Promise<GketestError | undefined>[] = [];

  constructor(session: Session, guard: Reaper | undefined) {
    this.#session = session;
    this.#guard = guard;
  }

  /** `remove` gives the leak, if there is one. Should it be cut short, the background process takes over. */
  add(claim: Claim, remove: (session: Session) => Promise<GketestError | undefined>): void {
    const signal = AbortSignal.any([this.#session.signal, this.#impatience.signal]);
    const removal = remove({ ...this.#session, signal });
    this.#outcomes.push(removal.then((leak) => (leak && signal.aborted ? this.#handOver(claim) : leak)));
  }

  /** For a cluster that GKE may go on creating for longer than this process lives. */
  addBusy(claim: Claim): void {
    this.#outcomes.push(this.#handOver(claim));
  }

  /** Resolves when each is deleted, handed over or leaked. */
  async leaks(): Promise<GketestError[]> {
    const outcomes = Promise.all(this.#outcomes);
    await withScope(undefined, ({ signal }) => Promise.race([outcomes, sleep(PATIENCE_MS, signal)]));
    this.#impatience.abort();
    return (await outcomes).filter((leak) => leak !== undefined);
  }

  async #handOver(claim: Claim): Promise<GketestError | undefined> {
    const { place } = claim;
    const reaper = new Reaper(this.#session);
    try {
      await reaper.claim(claim);
      const handover = await reaper.release();
      await this.#guard?.drop(place);
      if (handover)
        this.#session.emit({ type: 'warning', message: handedOver(place, describeHandover(handover)) });
      return undefined;
    } catch (error) {
      return leakOf(this.#session, place, `no background process could be started: ${messageOf(error)}`);
    }
  }
}

function handedOver({ name, location }: Place, taker: string): string {
  return (
    `The unfinished cluster in ${location} is handed to ${taker}, which deletes it as soon as GKE allows. ` +
    `Until then two clusters may be named ${name}, so give later commands --location.`
  );
}
