import { messageOf } from '../errors.js';
import { type Disk, listDisks } from '../gcloud/disks.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Leftover, Leftovers } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { ahead } from '../process/wait.js';
import { idLabelsOf } from './disk-labels.js';
import { deleteDisks, leakError, markKept, orphansCommand } from './disks.js';
import type { Inventory } from './inventory.js';
import { findNetworkLeftovers } from './network.js';
import { judgeDisks, type Verdict } from './verdicts.js';

/** What a look found, or why it failed. */
type Found<T> = { found: T[]; error?: unknown };

export interface Findings {
  disks: Found<Verdict>;
  network: Found<Leftover>;
}

/**
 * Finds and clears what one cluster leaves in Compute Engine. It looks while GKE deletes the cluster,
 * which costs no time, and looks again afterwards only where that showed something.
 */
export class Sweep {
  readonly #session: Session;
  readonly #cluster: Cluster;
  readonly #inventory: Inventory | undefined;
  readonly #keepDisks: boolean;
  readonly #ids: string[] = [];
  #earlyDisks: Promise<Found<Verdict>> | undefined;
  #earlyNetwork: Promise<Found<Leftover>> | undefined;

  constructor(session: Session, cluster: Cluster, inventory: Inventory | undefined, keepDisks = false) {
    this.#session = session;
    this.#cluster = cluster;
    this.#inventory = inventory;
    this.#keepDisks = keepDisks;
  }

  /** Whether `protect` has anything to do. */
  get keepsDisks(): boolean {
    return this.#keepDisks || (this.#inventory?.volumes.some(({ policy }) => policy !== 'delete') ?? false);
  }

  /** What would become of the disks, judged while the cluster lives. */
  async foresee(): Promise<Verdict[]> {
    this.#earlyDisks ??= this.#lookAtDisks(true);
    const { found, error } = await this.#earlyDisks;
    if (error) this.#warn('disks', error);
    return found;
  }

  /** Comes before the delete request, so that no crash can leave a kept disk looking like an orphan. */
  async protect(): Promise<void> {
    await markKept(this.#session, await this.foresee());
  }

  lookAhead(): void {
    this.#earlyDisks ??= ahead(this.#lookAtDisks(true));
    this.#earlyNetwork ??= ahead(this.#lookAtNetwork());
  }

  /** Changes nothing, so it may run beside the read that confirms that the cluster is gone. */
  async lookAfter(): Promise<Findings> {
    const [disks, network] = await Promise.all([
      again(this.#earlyDisks, () => this.#lookAtDisks(false)),
      again(this.#earlyNetwork, () => this.#lookAtNetwork()),
    ]);
    return { disks, network };
  }

  /** Nothing if there was nothing. Throws `leaked` if a disk that is proven the cluster's remains. */
  async clear({ disks, network }: Findings): Promise<Leftovers | undefined> {
    const session = this.#session;
    if (network.error) this.#warn('load balancers', network.error);
    if (disks.error) this.#warn('disks', disks.error);
    const [outcome] = await Promise.all([deleteDisks(session, disks.found), markKept(session, disks.found)]);
    const { deleted, leaks } = outcome;
    const doomed = this.#inventory?.volumes.filter(({ policy }) => policy === 'delete') ?? [];
    if (disks.error && !isRefusal(disks.error) && !this.#keepDisks && doomed.length > 0) {
      leaks.push({
        message: `Its volumes had these disks: ${doomed.map(({ disk }) => disk.name).join(', ')}.`,
        command: orphansCommand(session),
      });
    }
    if (leaks.length > 0)
      throw leakError(`Cluster ${this.#cluster.name} is deleted, but disks remain.`, leaks);
    const spared = [...outcome.spared, ...network.found];
    return deleted.length + spared.length > 0 ? { deleted, spared } : undefined;
  }

  #lookAtDisks(living: boolean): Promise<Found<Verdict>> {
    const { gcloud, signal } = this.#session;
    return this.#attempt(async () => {
      const { items, partial } = await listDisks(gcloud, signal);
      const error = partial ? new Error('Some zones did not answer.') : undefined;
      return { found: this.#judge(items, living), error };
    });
  }

  #judge(disks: Disk[], living: boolean): Verdict[] {
    const cluster = this.#cluster;
    this.#ids.push(...idLabelsOf(cluster, disks));
    const evidence = {
      cluster,
      ids: this.#ids,
      volumes: this.#inventory?.volumes,
      keepDisks: this.#keepDisks,
    };
    return judgeDisks(disks, evidence, { living });
  }

  #lookAtNetwork(): Promise<Found<Leftover>> {
    const balancers = this.#inventory?.balancers ?? [];
    return this.#attempt(async () => ({
      found: await findNetworkLeftovers(this.#session, this.#cluster, balancers),
    }));
  }

  #attempt<T>(look: () => Promise<Found<T>>): Promise<Found<T>> {
    return look().catch((error: unknown) => {
      this.#session.signal.throwIfAborted();
      return { found: [], error };
    });
  }

  #warn(what: string, error: unknown): void {
    const message = `Cluster ${this.#cluster.name} may leave ${what} behind, since they could not be listed: ${messageOf(error)}`;
    this.#session.emit({ type: 'warning', message });
  }
}

async function again<T>(
  early: Promise<Found<T>> | undefined,
  look: () => Promise<Found<T>>,
): Promise<Found<T>> {
  const first = await early;
  const settled = first && first.found.length === 0 && (!first.error || isRefusal(first.error));
  return settled ? first : look();
}

function isRefusal(error: unknown): boolean {
  return isGcloudError(error, 'denied', 'api-disabled');
}
