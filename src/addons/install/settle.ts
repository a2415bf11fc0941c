// Takes one workload from whatever state it is in to ready.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { abortable } from '../../process/wait.js';
import type { Context } from '../context.js';
import { deletesItself, whyNotReady } from '../health/readiness.js';
import { fetchObjects, fullName, type KubeObject, referenceTo } from '../objects.js';
import { type Entry, writeEntry } from '../record.js';
import type { Workload } from '../workload.js';
import { Attempt } from './attempt.js';
import { throughOutage } from './patience.js';
import { NotYet } from './refusals.js';

export interface Gates {
  nodesReady: Promise<void>;
  /** The workloads that this one comes after are ready. */
  turn: Promise<unknown>;
}

/** An entry of the first release has no portable digest. */
function isCurrent({ digest, portableDigest }: Entry, workload: Workload): boolean {
  return portableDigest ? portableDigest === workload.portableDigest : digest === workload.digest;
}

/** The workload's live objects, if this version of it is installed and none of them has gone. */
export async function installedObjects(
  ctx: Context,
  workload: Workload,
  entry: Entry | undefined,
): Promise<KubeObject[] | undefined> {
  if (!entry || !isCurrent(entry, workload)) return undefined;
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
  const attempt = new Attempt(workload, gates.nodesReady);
  const installed = await throughOutage(ctx, `look for ${workload.title}`, () =>
    installedObjects(ctx, workload, entry),
  );
  if (installed) {
    const unready = installed.filter((object) => object.kind === 'DaemonSet' || whyNotReady(object));
    if (workload.wait && unready.length > 0)
      await attempt.run(ctx, 'Wait for', (inner) => attempt.waitFor(inner, unready));
    return;
  }
  const folder = await mkdtemp(join(tmpdir(), 'gketest-addon-'));
  try {
    await workload.fetch?.(ctx, folder);
    await abortable(gates.turn, ctx.signal);
    if (workload.once) await abortable(gates.nodesReady, ctx.signal);
    await attempt.run(ctx, 'Install', (inner) => install(inner, { attempt, workload, entry, folder }));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function install(
  ctx: Context,
  {
    attempt,
    workload,
    entry,
    folder,
  }: { attempt: Attempt; workload: Workload; entry?: Entry; folder: string },
): Promise<void> {
  const { key, digest, portableDigest, once, wait } = workload;
  const changed = entry !== undefined && !isCurrent(entry, workload);
  const earlier = entry?.objects ?? [];
  await attempt.persist(ctx, async () => {
    const leaving = (await fetchObjects(ctx, earlier)).find((live) => live?.metadata.deletionTimestamp);
    if (leaving) throw new NotYet(`${leaving.kind} ${fullName(leaving)} is being deleted`);
    // Should this fail halfway, no config may find the cluster up to date, not even the last one.
    if (!once) await writeEntry(ctx, key, {});
  });
  let objects: KubeObject[] = [];
  const apply = async (): Promise<void> => {
    objects = await workload.apply(ctx, { folder, changed });
  };
  await attempt.persist(ctx, apply, { repeatable: !once });

  // A step that finds some of its objects in place reports only the others.
  const lasting = [
    ...(once && !changed ? earlier : []),
    ...objects.filter((object) => !deletesItself(object)),
  ];
  const references = new Map(
    lasting.map((object) => [`${object.kind} ${fullName(object)}`, referenceTo(object)]),
  );
  const note = (): Promise<void> =>
    writeEntry(ctx, key, { digest, portableDigest, objects: [...references.values()] });
  // What may be repeated is noted only once it works, so that the next deploy tries it again.
  if (once) await attempt.persist(ctx, note);
  if (wait) await attempt.waitFor(ctx, objects);
  if (!once) await attempt.persist(ctx, note);
}
