// What a config asks for inside the cluster.
import { parseDuration } from '../../config/duration.js';
import type { Addon, Config } from '../../config/types.js';
import type { LocalContext } from '../../kube/context.js';
import { keyOf } from '../record.js';
import { digestOf, type Installer, type Workload } from '../workload.js';
import { bootstrapWorkload } from './bootstrap.js';
import { chartInstaller } from './chart.js';
import { kubectlInstaller } from './kubectl-step.js';
import { manifestInstaller } from './manifest.js';

const DEFAULT_TIMEOUT = '10m';

/** Bootstraps, then add-ons, each after those that it names. Bad files are refused here. */
export async function desiredWorkloads(config: Config, ctx: LocalContext): Promise<Workload[]> {
  const { env, emit, signal } = ctx;
  const bootstraps = Object.entries(config.pools).flatMap(([pool, { bootstrap }]) =>
    bootstrap ? bootstrapWorkload(pool, bootstrap, env) : [],
  );
  const addons = inOrder(config.addons ?? {}).map(async ([name, addon]) => ({
    ...(await installerOf(name, addon, { env, emit, signal })),
    key: keyOf('addon', name),
    title: `add-on ${name}`,
    after: (addon.after ?? []).map((other) => keyOf('addon', other)),
    wait: addon.wait ?? true,
    timeoutMs: parseDuration(addon.timeout ?? DEFAULT_TIMEOUT),
    timeoutHint: `If it only needs longer, set addons.${name}.timeout.`,
  }));
  return Promise.all([...bootstraps, ...addons]);
}

/** Of all that a config installs, with the contents of its files. It is the same on any machine and path. */
export async function workloadsDigest(config: Config, ctx: LocalContext): Promise<string> {
  const workloads = await desiredWorkloads(config, ctx);
  const entries = workloads.map(({ key, digest, portableDigest = digest, after, wait }) => [
    key,
    [portableDigest, after.toSorted(), wait],
  ]);
  return digestOf(Object.fromEntries(entries));
}

function installerOf(name: string, addon: Addon, ctx: LocalContext): Promise<Installer> {
  if ('manifest' in addon) return manifestInstaller(name, addon, ctx);
  return 'chart' in addon ? chartInstaller(name, addon) : kubectlInstaller(name, addon, ctx);
}

/** A resolved config has no cycle. */
function inOrder(addons: Record<string, Addon>): [string, Addon][] {
  const ordered = new Map<string, Addon>();
  const visit = (name: string): void => {
    const addon = addons[name];
    if (!addon || ordered.has(name)) return;
    addon.after?.forEach(visit);
    ordered.set(name, addon);
  };
  Object.keys(addons).forEach(visit);
  return [...ordered];
}
