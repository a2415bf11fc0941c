import { GketestError } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Target } from '../model/names.js';
import type { PlanReport } from '../model/reports.js';
import { commandFor, type Session } from '../model/session.js';
import { call, type Environment, openEnvironment, rehearse } from './environment.js';
import { targetOf } from './inputs.js';
import type { CallOptions, Options } from './options.js';

export type Command<T> = (session: Session, target: Target) => Promise<T>;

/** Runs commands on one cluster, or on whatever one name means. */
export class Handle {
  readonly environment: Environment;
  readonly target: Target;

  constructor(environment: Environment, target: Target) {
    this.environment = environment;
    this.target = target;
  }

  /** It asks GKE nothing: each command looks the name up. */
  static async named(name: string, options: Options): Promise<Handle> {
    const target = targetOf(name, options);
    return new Handle(await openEnvironment(options), target);
  }

  static pinned(environment: Environment, cluster: Cluster): Handle {
    return new Handle(environment, { name: cluster.name, locations: [cluster.location], pinned: cluster });
  }

  perform<T>(options: CallOptions, command: Command<T>): Promise<T> {
    return call(this.environment, options, (session) => {
      if (this.target.pinned) session.subjects.push(this.target.pinned);
      return command(session, this.target).catch((error: unknown) => {
        throw error === session.interruption.reason ? stillThere(session) : error;
      });
    });
  }

  /** The same command, stopped before it executes. */
  rehearse(options: CallOptions, command: Command<unknown>): Promise<PlanReport> {
    return rehearse(this.environment, options, (session) => command(session, this.target));
  }

  /** A call that neither the cluster's signal nor its timeout reaches. */
  cleanUp<T>(options: CallOptions, work: (session: Session) => Promise<T>): Promise<T> {
    const { environment } = this;
    return call(
      { ...environment, options: { ...environment.options, signal: undefined, timeout: undefined } },
      options,
      work,
    );
  }
}

function stillThere(session: Session): unknown {
  const [cluster] = session.subjects;
  if (!cluster) return session.interruption.reason;
  const message = `Interrupted. Cluster ${cluster.name} in ${cluster.location} still exists, and GKE finishes what it has started.`;
  return new GketestError('interrupted', message, {
    hint: `Run the same command again to finish, or: ${commandFor(session, 'destroy', cluster)}`,
  });
}
