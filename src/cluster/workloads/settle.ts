// Takes one workload from whatever state it is in to ready.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GketestError, toGketestError } from '../../errors.js';
import { type Progress, step } from '../../events.js';
import { poll } from '../../process/wait.js';
import type { Context } from './context.js';
import { bestEffort, explainObjects } from './explain.js';
import { until, withLateDeadline } from './late-deadline.js';
import { fetchObjects, fullName, type KubeObject, referenceTo } from './objects.js';
import { deletesItself, whyNotReady } from './readiness.js';
import { type Entry, writeEntry } from './record.js';
import { NotYet, permissionError, stillMissing } from './refusals.js';
import { Rollout } from './rollout.js';
import { UNLIMITED_MS, type Workload } from './workload.js';

export interface Gates {
  nodesReady: Promise<void>;
  /** The workloads that this one comes after are ready. */
  turn: Promise<unknown>;
}

/** The workload's live objects, if this version of it is installed and none of them has gone. */
export async function installedObjects(
  ctx: Context,
  workload: Workload,
  entry: Entry | undefined,
): Promise<KubeObject[] | undefined> {
  if (entry?.digest !== workload.digest) return undefined;
  const live = await fetchObjects(ctx, entry.objects ?? []);
  const present = live.flatMap((object) => (object && !object.metadata.deletionTimestamp ? [object] : []));
  return present.length === live.length ? present : undefined;
}

export async function settle(
  ctx: Context,
  workload: Workload,
  entry: Entry | undefined,
  gates: Gates,
): Promise<void> {
  const installed = await installedObjects(ctx, workload, entry);
  if (installed) {
    const unready = installed.filter((object) => object.kind === 'DaemonSet' || whyNotReady(object));
    if (unready.length === 0) return;
    return watched(ctx, workload, gates, 'Wait for', async (attempt) => attempt.waitFor(unready));
  }
  const folder = await mkdtemp(join(tmpdir(), 'gketest-addon-'));
  try {
    await workload.fetch?.(ctx, folder);
    await until(gates.turn, ctx.signal);
    if (workload.once) await until(gates.nodesReady, ctx.signal);
    await watched(ctx, workload, gates, 'Install', (attempt) => install(attempt, workload, entry, folder));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

interface Attempt {
  ctx: Context;
  /** Repeats `work` for as long as the cluster is not ready for it. */
  persist(work: () => Promise<void>, options?: { repeatable: boolean }): Promise<void>;
  waitFor(objects: KubeObject[]): Promise<void>;
}

async function install(
  { ctx, persist, waitFor }: Attempt,
  workload: Workload,
  entry: Entry | undefined,
  folder: string,
): Promise<void> {
  const changed = entry !== undefined && entry.digest !== workload.digest;
  await persist(async () => {
    const leaving = (await fetchObjects(ctx, entry?.objects ?? [])).find(
      (live) => live?.metadata.deletionTimestamp,
    );
    if (leaving) throw new NotYet(`${leaving.kind} ${fullName(leaving)} is being deleted`);
    // Should this change fail halfway, going back to the old config must not look like no change.
    if (changed && entry.digest) await writeEntry(ctx, workload.key, {});
  });
  let objects: KubeObject[] = [];
  const apply = async (): Promise<void> => {
    objects = await workload.apply(ctx, { folder, changed });
  };
  await persist(apply, { repeatable: !workload.once });

  // A step that found part of its objects in place reports only the rest.
  const kept = workload.once && !changed ? (entry?.objects ?? []) : [];
  const made = objects.filter((object) => !deletesItself(object)).map(referenceTo);
  const references = [
    ...new Map([...kept, ...made].map((item) => [`${item.kind} ${fullName(item)}`, item])).values(),
  ];
  const note = (): Promise<void> =>
    writeEntry(ctx, workload.key, { digest: workload.digest, objects: references });
  // What may be repeated is noted only once it works, so that the next deploy tries it again.
  if (workload.once) await persist(note);
  await waitFor(objects);
  if (!workload.once) await persist(note);
}

/** Runs `work` as a step under the workload's deadline, and says what the pods were doing if it fails. */
async function watched(
  ctx: Context,
  workload: Workload,
  { nodesReady }: Gates,
  verb: string,
  work: (attempt: Attempt) => Promise<void>,
): Promise<void> {
  const { title, timeoutMs } = workload;
  let rollout: Rollout | undefined;
  let missing: string | undefined;
  const attempt = (inner: Context, progress: Progress): Attempt => {
    const look = (pending: () => Promise<string | undefined>, repeatable = true): Promise<void> =>
      poll({ what: title, timeoutMs: UNLIMITED_MS, signal: inner.signal, progress }, async () => {
        missing = await pending().catch(
          (error: unknown) => stillMissing(error, { repeatable }) ?? Promise.reject(error),
        );
        return missing;
      });
    return {
      ctx: inner,
      persist: (once, options) => look(() => once().then(() => undefined), options?.repeatable),
      waitFor: async (objects) => {
        // A DaemonSet with no nodes yet looks ready.
        if (objects.some(({ kind }) => kind === 'DaemonSet')) await until(nodesReady, inner.signal);
        const current = new Rollout(objects, workload.pool);
        rollout = current;
        await look(() => current.look(inner));
      },
    };
  };
  const deadline = {
    timeoutMs,
    signal: ctx.signal,
    waitingFor: () => (missing ? `${title}: ${missing}` : title),
  };
  try {
    await step(ctx.emit, `${verb} ${title}`, (progress) =>
      withLateDeadline(deadline, nodesReady, (signal) => work(attempt({ ...ctx, signal }, progress))),
    );
  } catch (error) {
    ctx.signal.throwIfAborted();
    throw await explained(ctx, workload, error, rollout?.pending ?? []);
  }
}

async function explained(
  ctx: Context,
  workload: Workload,
  cause: unknown,
  pending: KubeObject[],
): Promise<GketestError> {
  const refusal = permissionError(cause, `install ${workload.title}`);
  if (refusal) return refusal;
  const { code, message, hint } = toGketestError(cause);
  const details = await bestEffort(ctx, (inner) => explainObjects(inner, pending, workload.namespace));
  return code === 'timeout'
    ? new GketestError(code, message + details, { hint: workload.timeoutHint, cause })
    : new GketestError(code, `Could not install ${workload.title}. ${message}${details}`, { hint, cause });
}
