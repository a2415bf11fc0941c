// Takes one workload from whatever state it is in to ready.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Context } from '../../kube/context.js';
import { abortable } from '../../process/wait.js';
import { deletesItself, whyNotReady } from '../health/readiness.js';
import { fetchObjects, fullName, type KubeObject, referenceTo } from '../objects.js';
import { type Entry, entryWrite, isCurrent } from '../record.js';
import type { Workload } from '../workload.js';
import { Attempt, type Surroundings } from './attempt.js';
import { NotYet } from './refusals.js';

/** A workload, and what was found of it in the cluster. */
export interface Installation {
  workload: Workload;
  entry: Entry | undefined;
  /** Its live objects, if it is installed as wanted. Then it is only waited for. */
  installed: KubeObject[] | undefined;
}

export async function install(ctx: Context, installation: Installation, around: Surroundings): Promise<void> {
  const { workload, installed } = installation;
  const attempt = new Attempt(workload, around);
  if (installed) {
    const unready = installed.filter((object) => object.kind === 'DaemonSet' || whyNotReady(object));
    if (workload.wait && unready.length > 0)
      await attempt.run(ctx, (inner) => attempt.waitFor(inner, unready));
    return;
  }
  const folder = await mkdtemp(join(tmpdir(), 'gketest-addon-'));
  try {
    await workload.fetch?.(ctx, folder);
    if (workload.once) await abortable(around.nodesReady, ctx.signal);
    await attempt.run(ctx, (inner) => applyAndNote(inner, attempt, installation, folder));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function applyAndNote(
  ctx: Context,
  attempt: Attempt,
  { workload, entry }: Installation,
  folder: string,
): Promise<void> {
  const { key, digest, portableDigest, once, wait } = workload;
  const write = async (noted: Entry): Promise<void> => {
    const { args, input } = entryWrite(key, noted, ctx.autopilot);
    await ctx.kube.kubectl(args, { signal: ctx.signal, input, retry: true });
  };
  const changed = entry !== undefined && !isCurrent(entry, workload);
  const earlier = entry?.objects ?? [];
  await attempt.persist(ctx, async () => {
    const leaving = (await fetchObjects(ctx, earlier)).find((live) => live?.metadata.deletionTimestamp);
    if (leaving) throw new NotYet(`${leaving.kind} ${fullName(leaving)} is being deleted`);
    // Should this fail halfway, no config may find the cluster up to date, not even the last one.
    if (!once) await write({});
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
  const note = (): Promise<void> => write({ digest, portableDigest, objects: [...references.values()] });
  // What may be repeated is noted only once it works, so that the next deploy tries it again.
  if (once) await attempt.persist(ctx, note);
  if (wait) await attempt.waitFor(ctx, objects);
  if (!once) await attempt.persist(ctx, note);
}
