import { existsSync, statSync } from 'node:fs';
import type { World } from '../world.js';
import { readRecord, recordPath } from './record.js';

/** Resolves, with the reason, when the daemon should end. */
export function untilUnwanted(home: string, world: World): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => resolve(signal));
    process.on('uncaughtException', (error) => resolve(error.stack ?? error.message));
    setInterval(() => {
      if (!existsSync(world.folder)) return resolve('its folder is gone');
      if (readRecord(home)?.folder !== world.folder) return resolve('the record no longer names it');
      if (world.clusters.size > 0) world.lastUsed = Date.now();
      const lastFound = statSync(recordPath(home), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      const idleMs = Date.now() - Math.max(world.lastUsed, lastFound);
      if (idleMs > world.settings.idleSeconds * 1000) resolve('idle');
    }, 500);
  });
}
