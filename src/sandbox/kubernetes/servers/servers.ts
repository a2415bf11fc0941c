import { availableParallelism } from 'node:os';
import PQueue from 'p-queue';
import { GketestError } from '../../../errors.js';
import { answersOk } from '../api/https.js';
import type { KubernetesHostOptions } from '../contract.js';
import { Child } from './child.js';
import { FLAGS, type Wiring, writeSettings } from './flags.js';
import { onFreePort, type Port, withRestarts } from './ports.js';

// An API server starved of CPU fails its own start-up deadlines, so they take turns.
const starts = new PQueue({ concurrency: Math.max(2, availableParallelism()) });

/** The programs' own minor. They emulate three earlier ones, and stand in for later ones as they are. */
const BUILT_MINOR = 34;

/** `1.33` for `1.33.5-gke.1200`. */
export function servedMinor(version: string): string {
  const minor = Number(version.split('.')[1]);
  if (minor >= BUILT_MINOR - 3) return `1.${Math.min(minor, BUILT_MINOR)}`;
  throw new GketestError('bad-input', `The sandbox serves Kubernetes 1.31 and later, not ${version}.`);
}

interface ServersOptions extends Wiring {
  programs: KubernetesHostOptions['programs'];
  /** The API server's flags that differ between clusters. */
  apiFlags: string[];
  signal: AbortSignal;
}

/** One cluster's API server, controller manager and scheduler. */
export class Servers {
  readonly #options: ServersOptions;
  readonly #children = new Set<Child>();
  #port: Port | undefined;

  constructor(options: ServersOptions) {
    this.#options = options;
  }

  /** Resolves with the API's port once it is ready. The controllers come up behind it. */
  async start(minor: string): Promise<number> {
    const { signal } = this.#options;
    const launch = (port: number): Promise<void> => starts.add(() => this.#startApi(port, minor));
    const kept = this.#port;
    if (kept) await withRestarts(signal, () => launch(kept.number));
    const port = kept ?? (await onFreePort(signal, launch));
    this.#port = port;
    this.#keepRunning('kube-controller-manager', minor);
    this.#keepRunning('kube-scheduler', minor);
    return port.number;
  }

  /** Ends the programs and keeps the port. */
  async halt(): Promise<void> {
    const children = [...this.#children];
    this.#children.clear();
    await Promise.all(children.map((child) => child.stop()));
  }

  async stop(): Promise<void> {
    await this.halt();
    this.#port?.release();
  }

  async #startApi(port: number, minor: string): Promise<void> {
    const { keys, token, apiFlags, signal } = this.#options;
    signal.throwIfAborted();
    await writeSettings(this.#options, port);
    const child = this.#spawn('kube-apiserver', minor, [...apiFlags, `--secure-port=${port}`]);
    const headers = { authorization: `Bearer ${token}` };
    await child.ready(() => answersOk({ ca: keys.cert, port, headers, path: '/readyz' }), signal);
  }

  /** The controller manager exits when a busy API keeps it waiting for ten seconds. */
  #keepRunning(name: keyof typeof FLAGS, minor: string): void {
    const child = this.#spawn(name, minor);
    const restart = (): void => {
      if (this.#children.delete(child)) this.#keepRunning(name, minor);
    };
    void child.exited.then(() => setTimeout(restart, 1000).unref());
  }

  #spawn(name: keyof typeof FLAGS, minor: string, flags: string[] = []): Child {
    const { programs, folder } = this.#options;
    const command = [programs[name], ...FLAGS[name], ...flags, `--emulated-version=${minor}`];
    const child = new Child(name, command, folder);
    this.#children.add(child);
    return child;
  }
}
