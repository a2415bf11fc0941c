// Starts and instructs the background process that deletes what this one cannot stay for. reap.ts is its work.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Place, placeKey } from '../gcloud/clusters.js';
import type { Scope } from '../gcloud/gcloud.js';
import type { Site } from '../kube/site.js';
import type { Session } from '../model/session.js';
import { packageFile } from '../package-files.js';
import { type Started, start } from '../process/run.js';

/** A cluster to delete, provided that its `gketest-run` label is `run`. */
export interface Claim {
  place: Place;
  run: string;
  /** A create request may still be on its way, so the cluster's absence proves nothing yet. */
  inFlight: boolean;
}

/** One line of JSON on the reaper's stdin. When that closes, as it does if we are killed, the last line holds. */
export interface Orders {
  site: Omit<Site, 'env' | 'emit'>;
  scope: Scope;
  log: string;
  claims: Claim[];
}

export interface Handover {
  pid: number;
  log: string;
}

export function describeHandover({ pid, log }: Handover): string {
  return `a background process (pid ${pid}, log ${log})`;
}

/** The process starts with the first claim, and sleeps until it is released or this one ends. */
export class Reaper {
  readonly #session: Session;
  readonly #claims = new Map<string, Claim>();
  #log: string | undefined;
  #process: Started | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  get claims(): Claim[] {
    return [...this.#claims.values()];
  }

  /** Once this has resolved, the cluster is deleted whatever becomes of this process. */
  claim(claim: Claim): Promise<Handover> {
    this.#claims.set(placeKey(claim.place), claim);
    return this.#instruct();
  }

  async drop(place: Place): Promise<void> {
    if (this.#claims.delete(placeKey(place))) await this.#instruct();
  }

  /** Lets it start on its claims. With none it exits, and the result is nothing. */
  async release(): Promise<Handover | undefined> {
    const handover = this.#claims.size > 0 ? await this.#instruct() : undefined;
    this.#process?.stdin?.end();
    this.#claims.clear();
    return handover;
  }

  async #instruct(): Promise<Handover> {
    const { site, gcloud } = this.#session;
    const { claims } = this;
    const { env, emit, ...stored } = site;
    this.#log ??= join(site.home, 'reaper', `${claims[0]?.place.name}-${claims[0]?.run}.log`);
    const log = this.#log;
    const orders: Orders = { site: stored, scope: gcloud.scope, log, claims };
    const line = `${JSON.stringify(orders)}\n`;
    // One that somebody has killed is replaced.
    if (!this.#process || !(await tell(this.#process, line))) {
      mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
      const command = [process.execPath, packageFile('dist', 'reaper.js')];
      this.#process = start(command, { env, logFile: log, detached: true, stdin: 'pipe' });
      await tell(this.#process, line);
    }
    return { pid: this.#process.pid, log };
  }
}

function tell({ stdin }: Started, line: string): Promise<boolean> {
  return new Promise((resolve) => stdin?.write(line, (error) => resolve(!error)));
}

/** Has a background process of its own start on a claim at once. */
export async function handOver(session: Session, claim: Claim): Promise<Handover> {
  const reaper = new Reaper(session);
  const handover = await reaper.claim(claim);
  await reaper.release();
  return handover;
}
