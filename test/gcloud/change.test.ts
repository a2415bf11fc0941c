import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { waitUntilIdle } from '../../src/gcloud/change.js';
import { Gcloud } from '../../src/gcloud/gcloud.js';
import { watcherFor } from '../../src/gcloud/watcher.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

const location = 'us-east1-b';
const HOURS_BEHIND = 5;

let sandbox: TestSandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false, clockOffsetSeconds: HOURS_BEHIND * 3600 });
});
afterAll(() => sandbox?.stop());

/** Gives the first thing that a wait says, and ends it there. */
async function firstProgress(
  wait: (gcloud: Gcloud, signal: AbortSignal, progress: (detail: string) => void) => Promise<unknown>,
) {
  const options = { env: sandbox.cloudEnv, kubeconfig: join(sandbox.folder, 'unused'), emit: () => {} };
  const gcloud = new Gcloud({ project: 'sandbox', track: 'ga' }, options);
  const stop = new AbortController();
  await wait(gcloud, stop.signal, (detail) => stop.abort(detail)).catch(() => {});
  return { said: stop.signal.reason, gcloud };
}

test("a node's repair keeps its cluster busy, and its start shows how far this machine's clock is behind", async () => {
  await sandbox.seedCluster('mending');
  await sandbox.fault({ kind: 'node-repair', cluster: 'mending', seconds: 600 });
  const { said, gcloud } = await firstProgress((gcloud, signal, progress) =>
    waitUntilIdle({ gcloud, signal, progress }, { name: 'mending', location }),
  );
  expect(said).toMatch(/^waiting for AUTO_REPAIR_NODES on node \S+ of pool default-pool$/);
  expect(Math.round(gcloud.clock.behindMs / 3_600_000)).toBe(HOURS_BEHIND);
});

test("the wait for a create shows GKE's own progress", async () => {
  await sandbox.fault({ kind: 'slow-operation', request: 'createCluster', seconds: 600 });
  const cluster = { name: 'slow', initialNodeCount: 1 };
  const { name } = await sandbox.api('POST', `/v1/projects/sandbox/locations/${location}/clusters`, {
    cluster,
  });
  const { said } = await firstProgress(async (gcloud, signal, progress) => {
    const watcher = watcherFor(gcloud, location);
    return watcher.wait(
      (await watcher.list(signal)).find((operation) => operation.name === name),
      signal,
      progress,
    );
  });
  expect(said).toMatch(/^(configuring|deploying|checking health), \d+ of \d+$/);
});
