import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { run } from '../../process/run.js';
import { CATALOG, type InstallOptions, type ToolName } from './catalog.js';
import { offlineEnv } from './offline.js';

const VERSION = /\d+\.\d+\.\d+(-[\w.]+)?/;

/** Asks a tool for its version, away from the user's settings, and keeps the answer in the file `record`. */
export async function probeVersion(
  name: ToolName,
  path: string,
  record: string,
  { env, emit, signal }: InstallOptions,
): Promise<string> {
  const scratch = await mkdtemp(join(tmpdir(), 'gketest-probe-'));
  try {
    const { stdout, timedOut } = await run([path, ...CATALOG[name].versionArgs], {
      env: { ...offlineEnv(env), CLOUDSDK_CONFIG: scratch, KUBECONFIG: join(scratch, 'kubeconfig') },
      timeoutMs: 60_000,
      emit,
      signal,
    });
    const version = VERSION.exec(stdout)?.[0] ?? '';
    // A read-only cache only costs another probe.
    if (!timedOut) await writeFile(record, version, { fsync: false }).catch(() => {});
    return version;
  } catch {
    signal?.throwIfAborted();
    return '';
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
