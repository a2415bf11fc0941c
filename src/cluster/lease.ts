import { deploy } from '../commands/deploy.js';
import { deleteIf, destroyOwn } from '../commands/destroy.js';
import type { Config } from '../config/types.js';
import { flushCommandLog } from '../diagnostics/command-log.js';
import { GketestError, toGketestError } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { runOf } from '../model/labels.js';
import type { ClusterInfo } from '../model/reports.js';
import { commandFor, type Session } from '../model/session.js';
import { withDeadline } from '../process/wait.js';
import { type Claim, describeHandover, Reaper } from '../reaper/claims.js';
import { noteKept, type RemainsOptions, saveArtifacts, withLeaks } from './remains.js';

/** What became of the cluster. `none`: there was none to delete, or a failed deploy has cleared it away. */
export type Cleanup = 'none' | 'deleted' | 'kept' | 'deleting' | 'handed-over' | 'leaked';

/** A cancelled run exits within five seconds, and ending a gcloud call takes a moment too. */
const HURRY_MS = 3800;

/** A new cluster that is ours for one job, and is deleted afterwards even if this process is killed. */
export class Lease {
  cleanup: Cleanup = 'none';
  readonly #session: Session;
  /** The deadline does not reach this one. */
  readonly #afterwards: Session;
  readonly #options: RemainsOptions;
  readonly #reaper: Reaper;
  #hurried: Promise<boolean> | undefined;
  #held: Claim | undefined;
  #kept: Place | undefined;
  #earlierLeaks: GketestError[] = [];

  constructor(session: Session, options: RemainsOptions) {
    this.#session = session;
    this.#afterwards = { ...session, signal: session.interruption };
    this.#options = options;
    this.#reaper = new Reaper(session);
    // There is no time to wait until the job has wound down.
    session.interruption.addEventListener('abort', () => void this.#hurry());
  }

  async deploy(config: Config): Promise<ClusterInfo> {
    const { cluster, info, createdBy } = await deploy(this.#session, config, {
      ...this.#options,
      exclusive: true,
      guard: this.#reaper,
      onKept: (place) => this.#markKept(place),
      onLeaks: (leaks) => {
        this.#earlierLeaks = leaks;
      },
    });
    flushCommandLog(this.#session, cluster);
    const place = { name: cluster.name, location: cluster.location };
    this.#held = createdBy ? { place, run: createdBy, inFlight: false } : undefined;
    if (this.#held) await this.#reaper.claim(this.#held);
    return info;
  }

  /** The job has failed: keeps the cluster and saves diagnostics, as far as that was asked for. */
  async afterFailure(place: Place): Promise<void> {
    const { keepOnFailure, artifacts } = this.#options;
    if (keepOnFailure) {
      await this.#reaper.drop(place);
      this.#markKept(place);
      noteKept(this.#session, place);
    }
    if (artifacts) await saveArtifacts(this.#afterwards, place, artifacts);
  }

  async destroy(): Promise<void> {
    if (!this.#held) return;
    const { place, run } = this.#held;
    const { status } = await destroyOwn(this.#afterwards, place, run);
    await this.#reaper.drop(place);
    if (status === 'deleted') this.cleanup = status;
    else {
      const message = `This run's cluster was already gone. Any other named ${place.name} is left alone.`;
      this.#session.emit({ type: 'note', message });
    }
  }

  /** Leaves what is still claimed to the background process, and returns the error to report. */
  async end(thrown: unknown): Promise<GketestError | undefined> {
    let error = thrown === undefined ? undefined : toGketestError(thrown);
    if (this.#session.interruption.aborted && (error || this.#reaper.claims.length > 0))
      return this.#cancel();
    if (this.#earlierLeaks.length > 0) {
      error ??= new GketestError('failed', 'Cleaning up an earlier location failed.');
      error = withLeaks(error, this.#earlierLeaks);
    }
    if (error?.code === 'leaked') this.cleanup = 'leaked';
    const handover = await this.#reaper.release();
    if (handover) {
      const message = `Deleting is tried again by ${describeHandover(handover)}.`;
      this.#session.emit({ type: 'note', message });
    }
    return error;
  }

  async #cancel(): Promise<GketestError> {
    const sent = await this.#hurry();
    const places = this.#reaper.claims.map(({ place }) => place);
    const handover = await this.#reaper.release();
    const named = (place: Place): string => `${place.name} in ${place.location}`;
    const clusters = `cluster ${places.map(named).join(' and ')}`;
    let fate = this.#kept ? `Cluster ${named(this.#kept)} is kept.` : 'No cluster is left.';
    if (handover) {
      this.cleanup = sent ? 'deleting' : 'handed-over';
      fate = sent
        ? `The delete was sent, and GKE is deleting ${clusters}. What it leaves is cleared by ${describeHandover(handover)}.`
        : `Deleting ${clusters} is handed to ${describeHandover(handover)}, which does it as soon as GKE allows.`;
    }
    const hints = [...(sent ? [] : places), ...(this.#kept ? [this.#kept] : [])].map((place) =>
      commandFor(this.#session, 'destroy', place),
    );
    return new GketestError('interrupted', `Interrupted. ${fate}`, {
      hint: hints.length > 0 ? `To delete it yourself: ${hints.join('\n')}` : undefined,
    });
  }

  /** Whether GKE took every delete in time. The machine may end with us, and the background process with it. */
  #hurry(): Promise<boolean> {
    const deadline = { timeoutMs: HURRY_MS, waitingFor: (): string => 'GKE to accept the delete' };
    this.#hurried ??= withDeadline(deadline, async (signal) => {
      // A step that is cut short here is no failure, so none is shown.
      const session = { ...this.#session, signal, interruption: signal, emit: (): void => {} };
      const sent = await Promise.all(this.#reaper.claims.map((claim) => sendDelete(session, claim)));
      return sent.length > 0 && sent.every(Boolean);
    }).catch(() => false);
    return this.#hurried;
  }

  #markKept(place: Place): void {
    this.#kept = place;
    this.cleanup = 'kept';
  }
}

async function sendDelete(session: Session, { place, run }: Claim): Promise<boolean> {
  let underWay = false;
  const mayDelete = (cluster: Cluster): boolean => {
    if (runOf(cluster) !== run) return false;
    underWay = cluster.status === 'STOPPING';
    return !underWay && cluster.status !== 'PROVISIONING';
  };
  const { status } = await deleteIf(session, place, mayDelete, { wait: false });
  return underWay || status === 'deleting';
}
