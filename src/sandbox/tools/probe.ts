import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { replaceFile } from '../../process/replace-file.js';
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
  let version = '';
  try {
    const { stdout, timedOut } = await run([path, ...CATALOG[name].versionArgs], {
      env: { ...offlineEnv(env), CLOUDSDK_CONFIG: scratch, KUBECONFIG: join(scratch, 'kubeconfig') },
      timeoutMs: 60_000,
      emit,
      signal,
    });
    version = VERSION.exec(stdout)?.[0] ?? '';
    if (!timedOut) replaceFile(record, version);
  } catch {
    // A program that cannot start has no version, and a read-only cache only costs another probe.
    signal?.throwIfAborted();
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return version;
}
