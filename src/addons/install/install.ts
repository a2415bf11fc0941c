import type { Config } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import { step, waitingOn } from '../../events.js';
import { KubeError } from '../../kube/kube-error.js';
import type { PlannedStep } from '../../model/reports.js';
import { run } from '../../process/run.js';
import { ahead, sideBySide } from '../../process/wait.js';
import type { Context, LocalContext } from '../context.js';
import { entriesOf, type InstallRecord, readRecord } from '../record.js';
import { desiredWorkloads } from '../sources/desired.js';
import type { Workload } from '../workload.js';
import { throughOutage } from './patience.js';
import { poolChores } from './pool-records.js';
import { installedObjects, settle } from './settle.js';

/** Refuses, before anything is created, what could only fail later. */
export async function checkWorkloads(config: Config, ctx: LocalContext): Promise<Workload[]> {
  const [workloads] = await Promise.all([desiredWorkloads(config, ctx), needsHelm(config) && checkHelm(ctx)]);
  return workloads;
}

export function needsHelm({ addons = {} }: Config): boolean {
  return Object.values(addons).some((addon) => 'chart' in addon);
}

async function checkHelm({ env, signal }: LocalContext): Promise<void> {
  const { stdout, stderr } = await run(['helm', 'version', '--short'], { env, signal, timeoutMs: 60_000 });
  if (Number(/^v?(\d+)\./m.exec(stdout)?.[1]) >= 3) return;
  throw new GketestError(
    'environment',
    `Charts need Helm 3 or later, but helm says: ${(stdout + stderr).trim()}`,
    {
      hint: 'See https://helm.sh/docs/intro/install/.',
    },
  );
}

/** What `installWorkloads` would change. Without `ctx` there is no cluster yet. */
export async function planWorkloads(
  config: Config,
  ctx: Context | undefined,
  env = ctx?.env ?? process.env,
): Promise<PlannedStep[]> {
  const workloads = await desiredWorkloads(config, ctx ?? { env });
  const record: InstallRecord = ctx ? await recordFor(config, ctx) : new Map();
  const installed = await Promise.all(
    workloads.map((item) => ctx && installedObjects(ctx, item, record.get(item.key))),
  );
  return [
    ...poolChores(config, record).map(({ description, command }) => ({ description, command })),
    ...workloads
      .filter((_workload, index) => !installed[index])
      .map(({ title, command }) => ({ description: `Install ${title}`, command })),
  ];
}

/** Installs bootstraps and add-ons side by side and waits for them. Deadlines start with `nodesReady`. */
export async function installWorkloads(
  config: Config,
  ctx: Context,
  { nodesReady }: { nodesReady: Promise<void> },
): Promise<void> {
  const [workloads, record] = await Promise.all([
    desiredWorkloads(config, ctx),
    throughOutage(ctx, 'look for add-ons', () => recordFor(config, ctx)),
  ]);
  noteUnlisted(config, record, ctx);
  // sideBySide starts its tasks in order, and a workload comes after those that it waits for.
  const settled = new Map<string, Promise<void>>();
  await sideBySide(ctx.signal, [
    ...poolChores(config, record).map((chore) => (signal: AbortSignal) => {
      const inner = { ...ctx, signal };
      return step(ctx.emit, chore.description, () =>
        throughOutage(inner, 'change kube-system', () => chore.run(inner)),
      );
    }),
    ...workloads.map((workload) => (signal: AbortSignal) => {
      const turn = ahead(Promise.all(workload.after.map((key) => settled.get(key))));
      const done = waitingOn(ctx.emit, 'addons', () =>
        settle({ ...ctx, signal }, workload, record.get(workload.key), { nodesReady, turn }),
      );
      settled.set(workload.key, done);
      return done;
    }),
  ]);
}

/** A config that puts nothing in the cluster needs no right to read the record. */
export async function recordFor(config: Config, ctx: Context): Promise<InstallRecord> {
  return readRecord(ctx).catch((error: unknown) => {
    const needed =
      Object.keys(config.addons ?? {}).length > 0 ||
      Object.values(config.pools).some((pool) => pool.bootstrap || pool.allowedPods);
    if (!needed && error instanceof KubeError && error.kind === 'forbidden') return new Map();
    throw error;
  });
}

function noteUnlisted({ addons }: Config, record: InstallRecord, { emit }: Context): void {
  const names = addons ? entriesOf(record, 'addon').flatMap(([name]) => (name in addons ? [] : name)) : [];
  if (names.length === 0) return;
  emit({
    type: 'note',
    message: `Add-ons that the config no longer lists stay installed: ${names.join(', ')}.`,
  });
}
