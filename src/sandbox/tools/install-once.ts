import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { type Progress, step } from '../../events.js';
import { poll } from '../../process/wait.js';
import type { InstallOptions } from './catalog.js';

export const INSTALL_TIMEOUT_MS = 60 * 60_000;

// The holder touches its lock twice in this time, so only a dead one loses it.
const STALE_LOCK_MS = 10_000;

interface Installation {
  /** Exists once the installation is whole, and never before. */
  target: string;
  description: string;
  /** Creates `folder`, which will not be moved: conda writes its path into the files. */
  fill: (folder: string, progress: Progress) => Promise<void>;
}

/**
 * Installs something unless another process has. Each attempt has a folder of its own, and a symbolic
 * link publishes it, so neither a killed attempt nor an installer that outlives it can spoil the next.
 */
export async function installOnce(
  { target, description, fill }: Installation,
  { emit, signal }: InstallOptions,
): Promise<void> {
  if (existsSync(target)) return;
  await step(emit, description, async (progress) => {
    await mkdir(dirname(target), { recursive: true });
    const release = await takeLock(target, progress, signal);
    try {
      if (existsSync(target)) return;
      await removeAttempts(target);
      const attempt = await mkdtemp(`${target}@`);
      try {
        await fill(join(attempt, 'root'), progress);
        await symlink(join(basename(attempt), 'root'), target);
      } catch (error) {
        await rm(attempt, { recursive: true, force: true });
        if (!existsSync(target)) throw error;
      }
    } finally {
      await release().catch(() => {});
    }
  });
}

async function takeLock(
  target: string,
  progress: Progress,
  signal?: AbortSignal,
): Promise<() => Promise<void>> {
  let release = async (): Promise<void> => {};
  await poll(
    { what: `${target}.lock`, timeoutMs: INSTALL_TIMEOUT_MS, maxIntervalMs: 500, progress, signal },
    async () => {
      try {
        release = await lock(target, { realpath: false, stale: STALE_LOCK_MS, onCompromised: () => {} });
        return undefined;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
        return 'another gketest is installing it';
      }
    },
  );
  return release;
}

/** Removes what killed attempts left, and a link whose folder someone has deleted. */
async function removeAttempts(target: string): Promise<void> {
  await rm(target, { force: true });
  for (const name of await readdir(dirname(target))) {
    const path = join(dirname(target), name);
    // An orphaned installer may still be writing there.
    if (path.startsWith(`${target}@`)) await rm(path, { recursive: true, force: true }).catch(() => {});
  }
}
