import { setMaxListeners } from 'node:events';
import { join, resolve } from 'node:path';
import { GketestError } from '../../errors.js';
import type { ControlPlane, KubernetesHost, KubernetesHostOptions } from './contract.js';
import { startControlPlane } from './control-plane.js';
import { type Etcd, startEtcd } from './servers/etcd.js';

/** Runs clusters' control planes on one etcd, which starts with the first of them. */
export function createKubernetesHost(options: KubernetesHostOptions): KubernetesHost {
  const folder = resolve(options.folder);
  const life = new AbortController();
  const { signal } = life;
  setMaxListeners(0, signal);
  const planes = new Set<Promise<ControlPlane>>();
  let store: Promise<Etcd> | undefined;

  function sharedEtcd(): Promise<Etcd> {
    store ??= startEtcd(options.programs.etcd, join(folder, 'etcd'), signal).catch((error: unknown) => {
      store = undefined;
      throw error;
    });
    return store;
  }

  return {
    async start(cluster) {
      signal.throwIfAborted();
      const starting = sharedEtcd().then((etcd) =>
        startControlPlane(cluster, { ...options, folder, etcd, signal }),
      );
      planes.add(starting);
      const forget = (): void => void planes.delete(starting);
      starting.catch(forget);
      const plane = await starting;
      return { ...plane, stop: () => plane.stop().finally(forget) };
    },
    async stop() {
      life.abort(new GketestError('interrupted', 'The sandbox has stopped.'));
      await Promise.allSettled([...planes].map(async (plane) => (await plane).stop()));
      const etcd = await store?.catch(() => undefined);
      await etcd?.stop();
    },
  };
}
