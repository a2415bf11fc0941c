import { isSameCluster } from '../commands/deletion.js';
import type { Found } from '../commands/upgrade.js';
import { flushCommandLog } from '../diagnostics/command-log.js';
import { GketestError } from '../errors.js';
import { readServerConfig } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import { Kube } from '../kube/kube.js';
import { commandFor, refOf, type Session } from '../model/session.js';
import { requireCluster, type Target } from '../observe/find.js';
import { readSizes, requireObserved } from '../observe/sizes.js';
import type { Observed } from '../plan/step.js';
import { ahead } from '../process/wait.js';
import { call, type Environment, rehearse } from './environment.js';
import type { CallOptions, Options } from './options.js';

/** A read this young is as good as a new one, which would take longer. */
const FRESH_MS = 500;

type Work<T> = (session: Session, observed: Observed) => Promise<T>;

/** A read of the cluster, with whatever was read beside it. */
export type Reading = Found & Partial<Observed>;

/** What `attach` reads. Each gcloud call takes a second, so those that the next call needs run beside it. */
export async function firstReading(
  session: Session,
  target: Target,
  next: Options['prepareFor'],
): Promise<Reading> {
  if (!next) return requireObserved(session, target);
  const { gcloud, signal } = session;
  const wantsVersions = next === 'upgrade' && target.location;
  const versions = wantsVersions ? ahead(readServerConfig(gcloud, wantsVersions, signal)) : undefined;
  return { cluster: await requireCluster(session, target), serverConfig: await versions };
}

/** The calls that a GkeCluster makes on its one cluster. */
export class Handle {
  readonly environment: Environment;
  readonly cluster: Cluster;
  #first: { reading: Reading; at: number } | undefined;

  /** The first call reuses `reading` if it comes at once. */
  constructor(environment: Environment, cluster: Cluster, reading?: Reading) {
    this.environment = environment;
    this.cluster = cluster;
    this.#first = reading && { reading, at: performance.now() };
  }

  /** A call that starts from a fresh read of the cluster. */
  reading<T>(options: CallOptions, work: (session: Session, reading: Reading) => Promise<T>): Promise<T> {
    return this.calling(options, async (session) => {
      const reading = this.#takeFirst() ?? { cluster: await requireCluster(session, this.cluster) };
      return work(session, this.#checked(reading));
    });
  }

  /** The same, with the pools' sizes. */
  observing<T>(options: CallOptions, work: Work<T>): Promise<T> {
    return this.calling(options, async (session) => work(session, await this.#observe(session)));
  }

  rehearsing<T>(options: CallOptions, work: Work<T>): Promise<T> {
    return call(this.environment, options, (outer) =>
      rehearse(outer, async (session) => work(session, await this.#observe(session))),
    );
  }

  calling<T>(options: CallOptions, work: (session: Session) => Promise<T>): Promise<T> {
    return call(this.environment, options, async (session) => {
      try {
        return await work(session);
      } catch (error) {
        throw error === session.interruption.reason ? stillThere(session, this.cluster) : error;
      } finally {
        flushCommandLog(session, this.cluster);
      }
    });
  }

  /** A call that neither the cluster's signal nor its timeout reaches. */
  cleaningUp<T>(options: CallOptions, work: (session: Session) => Promise<T>): Promise<T> {
    const { environment } = this;
    return call(
      { ...environment, options: { ...environment.options, signal: undefined, timeout: undefined } },
      options,
      work,
    );
  }

  kube(session: Session): Kube {
    return new Kube(session.site, refOf(session, this.cluster));
  }

  async #observe(session: Session): Promise<Observed> {
    const first = this.#takeFirst();
    if (first) return { ...first, sizes: first.sizes ?? (await readSizes(session, first.cluster)) };
    return this.#checked(await requireObserved(session, this.cluster));
  }

  #takeFirst(): Reading | undefined {
    const first = this.#first;
    this.#first = undefined;
    return first && performance.now() - first.at < FRESH_MS ? first.reading : undefined;
  }

  #checked<T extends Reading>(reading: T): T {
    if (isSameCluster(reading.cluster, this.cluster)) return reading;
    throw new GketestError(
      'not-found',
      `Cluster ${this.cluster.name} is gone, and another one now has its name.`,
      {
        hint: 'To work on the new one, attach to it.',
      },
    );
  }
}

function stillThere(session: Session, cluster: Cluster): GketestError {
  const message = `Interrupted. Cluster ${cluster.name} in ${cluster.location} still exists, and GKE finishes what it has started.`;
  return new GketestError('interrupted', message, {
    hint: `Run the same command again to finish, or: ${commandFor(session, 'destroy', cluster)}`,
  });
}
