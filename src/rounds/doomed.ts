import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { isSameCluster } from '../model/labels.js';
import type { Session } from '../model/session.js';
import { lookFor } from '../observe/find.js';

/** The cluster may not be deleted after all. */
export class Reprieve extends Error {}

/** After this long, the read that allowed the delete is repeated. */
const STALE_MS = 3000;

/** A cluster that is to be deleted, for as long as it is the same one and the caller's guard agrees. */
export class Doomed {
  readonly place: Place;
  readonly #mayDelete: ((cluster: Cluster) => boolean) | undefined;
  #first: Cluster | undefined;
  #last: { cluster: Cluster | undefined; at: number } | undefined;

  /** A record that comes without a guard has just been read. */
  constructor(known: Cluster | Place, mayDelete: ((cluster: Cluster) => boolean) | undefined) {
    this.place = { name: known.name, location: known.location };
    this.#mayDelete = mayDelete;
    this.#first = 'status' in known ? known : undefined;
    if (this.#first && !mayDelete) this.#last = { cluster: this.#first, at: performance.now() };
  }

  /** Nothing if it is gone. Throws `Reprieve`. */
  async read(session: Session): Promise<Cluster | undefined> {
    const { cluster: found } = await lookFor(session, this.place);
    this.#first ??= found;
    const cluster = found && this.#first && isSameCluster(found, this.#first) ? found : undefined;
    if (cluster ? this.#mayDelete?.(cluster) === false : found && !this.#last) throw new Reprieve();
    this.#last = { cluster, at: performance.now() };
    return cluster;
  }

  /** The last read, unless that is stale. */
  async current(session: Session, staleMs = STALE_MS): Promise<Cluster | undefined> {
    return this.#last && performance.now() - this.#last.at < staleMs
      ? this.#last.cluster
      : this.read(session);
  }
}
