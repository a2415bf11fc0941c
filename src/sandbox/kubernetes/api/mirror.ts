import { createInterface } from 'node:readline';
import { backoffMs, sleep } from '../../../process/wait.js';
import { type Api, ApiError } from './client.js';
import { type KubeObject, keyOf } from './objects.js';

type Listener<T> = (object: T, gone: boolean) => void;

/** A live copy of one kind of object. Whenever its watch ends it lists again, so it misses no state. */
export class Mirror<T extends KubeObject> {
  readonly items = new Map<string, T>();
  readonly #api: Api;
  readonly #listeners: Listener<T>[] = [];

  constructor(api: Api, path: string) {
    this.#api = api;
    void this.#follow(path);
  }

  onChange(listener: Listener<T>): void {
    this.#listeners.push(listener);
  }

  /**
   * Calls `work` with each object that changes: one call at a time for an object, always with its
   * latest state, and again after a failure. Returns a function that asks for such a call.
   */
  reconcile(work: (object: T) => Promise<void>): (object: T) => void {
    const { signal, report } = this.#api;
    const due = new Set<string>();
    const busy = new Set<string>();
    const drive = async (key: string): Promise<void> => {
      busy.add(key);
      for (let failures = 0; due.delete(key) && !signal.aborted; ) {
        const object = this.items.get(key);
        try {
          if (object) await work(object);
        } catch (error) {
          if (!(error instanceof ApiError && error.status === 409)) report(error);
          due.add(key);
          await this.#pause(backoffMs(failures++, 50, 5000));
        }
      }
      busy.delete(key);
    };
    const ask = ({ metadata }: T): void => {
      const key = keyOf(metadata);
      due.add(key);
      if (!busy.has(key)) void drive(key);
    };
    this.onChange(ask);
    return ask;
  }

  async #follow(path: string): Promise<void> {
    while (!this.#api.signal.aborted) {
      // Outages and bursts both end a watch, and neither is worth a report.
      await this.#listAndWatch(path).catch(() => undefined);
      await this.#pause(100);
    }
  }

  async #listAndWatch(path: string): Promise<void> {
    const list = await this.#api.request<{ items: T[] } & KubeObject>('GET', path);
    const present = new Set(list.items.map(({ metadata }) => metadata.uid));
    for (const object of this.items.values()) if (!present.has(object.metadata.uid)) this.#take(object, true);
    for (const object of list.items) this.#take(object, false);

    const input = await this.#api.stream(`${path}?watch=1&resourceVersion=${list.metadata.resourceVersion}`);
    try {
      if (input.statusCode !== 200) return;
      for await (const line of createInterface({ input })) {
        const { type, object } = JSON.parse(line) as { type: string; object: T };
        if (type === 'ERROR') return;
        this.#take(object, type === 'DELETED');
      }
    } finally {
      input.destroy();
    }
  }

  #take(object: T, gone: boolean): void {
    if (gone) this.items.delete(keyOf(object.metadata));
    else this.items.set(keyOf(object.metadata), object);
    for (const listener of this.#listeners) listener(object, gone);
  }

  #pause(ms: number): Promise<void> {
    return sleep(ms, this.#api.signal).catch(() => undefined);
  }
}
